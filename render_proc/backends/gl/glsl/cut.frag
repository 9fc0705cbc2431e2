// Ends a clip or a fade. The page holds the surface as it would be with the content drawn in full, and the
// blend goes that far toward it. Unlike a layer of its own, this keeps every blend mode right.

uniform sampler2DArray t2d_page, t2d_mask;
uniform bool t2d_masked, t2d_inverted;
uniform vec3 t2d_to_x, t2d_to_y;  // from pixels to the clip's rectangle, as 0 to 1

layout(location = 0, index = 0) out vec4 result;
layout(location = 0, index = 1) out vec4 share;

void main() {
    ivec3 pixel = ivec3(gl_FragCoord.xy, 0);
    vec2 local = vec2(dot(t2d_to_x, vec3(gl_FragCoord.xy, 1)), dot(t2d_to_y, vec3(gl_FragCoord.xy, 1)));
    float inside = float(all(greaterThanEqual(local, vec2(0))) && all(lessThan(local, vec2(1))));
    inside *= t2d_masked ? texelFetch(t2d_mask, pixel, 0).a : 1.0;
    result = texelFetch(t2d_page, pixel, 0);
    share = vec4((t2d_inverted ? 1.0 - inside : inside) * t2d_color.a);
}
