// Blurs along one axis.

uniform sampler2DArray t2d_page;
uniform vec4 t2d_limits;  // the centres of the picture's outermost texels
uniform vec2 t2d_texel;
uniform vec2 t2d_axis;
uniform vec2 t2d_taps[5];  // for each side: an offset in texels, and a weight
uniform int t2d_tap_count;

in vec2 t2d_place;
layout(location = 0) out vec4 result;

void main() {
    vec4 sum = vec4(0);
    for (int tap = 0; tap < t2d_tap_count; tap++) {
        vec2 shift = t2d_taps[tap].x * t2d_axis * t2d_texel;
        vec4 at = clamp(t2d_place.xyxy + vec4(-shift, shift), t2d_limits.xyxy, t2d_limits.zwzw);
        sum += t2d_taps[tap].y * (texture(t2d_page, vec3(at.xy, 0)) + texture(t2d_page, vec3(at.zw, 0)));
    }
    result = sum * t2d_color;
}
