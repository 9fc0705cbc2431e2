"""`tandem2d run --watch`: a supervisor with two children, a renderer that stays and a script that comes and goes."""
