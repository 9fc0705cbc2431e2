// Covers a surface with the picture of another of the same size.

uniform vec2 t2d_size;
uniform vec4 t2d_tint;

void main() {
    vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    t2d_color = t2d_premultiplied(t2d_tint);
    t2d_rect = t2d_trim = vec4(0, 0, t2d_size);
    t2d_sheet = vec4(0, T2D_LOADED, 1.0 / t2d_size);
#ifndef T2D_MATERIAL
    t2d_grid = t2d_grid_of(t2d_rect, t2d_sheet);
    t2d_last = t2d_last_of(t2d_rect, t2d_sheet);
    t2d_steps = t2d_in_steps(side * t2d_size, t2d_sheet);
#endif
    t2d_uv = side;
    gl_Position = vec4(2.0 * side - 1.0, 0.0, 1.0);
}
