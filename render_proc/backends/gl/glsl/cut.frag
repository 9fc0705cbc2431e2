// Ends a mask or a turned clip. The page holds the surface as it would be with the content drawn in full, and the
// surface goes a share of the way toward it: one draw takes that share away, and a second adds the page's.

uniform sampler2DArray t2d_page, t2d_mask;
uniform vec4 t2d_to_mask;  // from pixels to its texels: factors, then offsets
uniform bool t2d_masked, t2d_inverted, t2d_adds;
uniform vec3 t2d_to_x, t2d_to_y;  // from pixels to the clip's rectangle, as 0 to 1

in vec2 t2d_place;
layout(location = 0) out vec4 result;

void main() {
    vec3 pixel = vec3(gl_FragCoord.xy, 1);
    vec2 local = vec2(dot(t2d_to_x, pixel), dot(t2d_to_y, pixel));
    float inside = float(all(greaterThanEqual(local, vec2(0))) && all(lessThan(local, vec2(1))));
    inside *= t2d_masked ? texelFetch(t2d_mask, ivec3(pixel.xy * t2d_to_mask.xy + t2d_to_mask.zw, 0), 0).a : 1.0;
    float share = (t2d_inverted ? 1.0 - inside : inside) * t2d_color.a;
    result = t2d_adds ? share * texture(t2d_page, vec3(t2d_place, 0)) : vec4(share);
}
