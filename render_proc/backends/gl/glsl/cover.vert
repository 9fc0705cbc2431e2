// Stretches part of a texture over all of clip space.

uniform vec4 t2d_source;  // the texture coordinates of its bottom left and top right
uniform vec4 t2d_tint;

out vec2 t2d_place;

void main() {
    vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    t2d_color = t2d_premultiplied(t2d_tint);
    t2d_place = mix(t2d_source.xy, t2d_source.zw, side);
    gl_Position = vec4(2.0 * side - 1.0, 0.0, 1.0);
}
