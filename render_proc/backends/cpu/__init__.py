"""The back end that draws with kernels of its own, and needs no GL.

Drawing is recorded as jobs (`recorder`), and each quad is listed in the bands of rows that it touches (`binning`).
Threads then take a band each (`bands`), which stays in their cache while painters draw its list in order: `pictures`,
`shapes`, `paths` and `covers`. No two threads share a row, so the bytes never depend on how many there are.

Painters work on eight pixels at a time. One that lies outside a shape gets a clear source, which every blend ignores.
"""
