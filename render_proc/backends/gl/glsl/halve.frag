// Halves a picture for a blur. Each tap reads two texels by two, and together they weight four as 1, 3, 3, 1.

uniform sampler2DArray t2d_page;
uniform vec4 t2d_limits;  // the centres of the picture's outermost texels
uniform vec2 t2d_texel;

in vec2 t2d_place;
layout(location = 0) out vec4 result;

void main() {
    vec4 at = clamp(t2d_place.xyxy + 0.75 * vec4(-t2d_texel, t2d_texel), t2d_limits.xyxy, t2d_limits.zwzw);
    result = 0.25 * (texture(t2d_page, vec3(at.xy, 0)) + texture(t2d_page, vec3(at.zy, 0))
                   + texture(t2d_page, vec3(at.xw, 0)) + texture(t2d_page, vec3(at.zw, 0)));
}
