"""What PyInstaller cannot see by following imports: shaders, the font, licences, and libraries opened by ctypes."""

from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_delvewheel_libs_directory,
    collect_dynamic_libs,
    collect_submodules,
    copy_metadata,
)

datas = collect_data_files("logic_proc") + collect_data_files("render_proc")
# The licences of tandem2d and of all that it depends on, which ask to be shipped with the code.
datas += copy_metadata("tandem2d", recursive=True)
binaries = collect_dynamic_libs("glfw")
# On Windows, ICU is looked for in the folder where its wheel has it.
datas, binaries = collect_delvewheel_libs_directory("icu4py", datas=datas, binaries=binaries)
# The start-up hook imports the renderer too late for the hooks of numba and PyOpenGL to run, and the workers that
# compile its kernels import their modules by name.
hiddenimports = ["render_proc.__main__", *collect_submodules("render_proc")]
hiddenimports += ["OpenGL.GL"]  # for what its raw modules need, which are imported by name
# fontTools imports by name the tables that it rebuilds from a WOFF2 font.
hiddenimports += [
    f"fontTools.ttLib.tables.{name}"
    for name in ("_g_l_y_f", "_l_o_c_a", "_h_m_t_x", "_m_a_x_p", "_h_h_e_a", "_h_e_a_d")
]
