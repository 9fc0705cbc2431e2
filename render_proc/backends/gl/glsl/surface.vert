// Stretches part of a surface over all of clip space, as a material's picture.

uniform vec3 t2d_size;    // of the texture; then 1 if it holds its top row first
uniform vec4 t2d_source;  // the part, in pixels: left, bottom, right, top
uniform vec4 t2d_tint;

void main() {
    vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1), size = t2d_size.xy;
    t2d_color = t2d_premultiplied(t2d_tint);
    t2d_trim = vec4(0, 0, size);
    // Counting rows from -height, by a negative step, reads them in reverse.
    t2d_rect = vec4(0, -size.y * t2d_size.z, size);
    t2d_sheet = vec4(0, T2D_LOADED, vec2(1.0, 1.0 - 2.0 * t2d_size.z) / size);
    t2d_uv = mix(t2d_source.xy, t2d_source.zw, side) / size;
    gl_Position = vec4(2.0 * side - 1.0, 0.0, 1.0);
}
