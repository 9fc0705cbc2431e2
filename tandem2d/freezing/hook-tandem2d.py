"""What PyInstaller cannot see by following imports: shaders, the font with its licence, and GLFW's library."""

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

datas = collect_data_files("logic_proc") + collect_data_files("render_proc")
binaries = collect_dynamic_libs("glfw")
# The start-up hook imports this too, but too late for the hooks of numba and PyOpenGL to run.
hiddenimports = ["render_proc.__main__"]
hiddenimports += ["OpenGL.GL"]  # for what its raw modules need, which are imported by name
