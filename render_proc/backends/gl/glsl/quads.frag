// Shades one pixel of a quad: its picture, through a material if it has one, times its coverage and colour.

uniform sampler2DArray t2d_page;
uniform samplerBuffer t2d_masks;
layout(location = 0) out vec4 t2d_result;

// The sample is clamped to its region, so nothing bleeds in and border texels keep their width.
// `steady` moves with `steps` but never wraps or clamps, which would upset the choice of mipmap.
vec4 t2d_fetch(sampler2DArray page, vec4 grid, vec3 last, vec2 steps, vec2 steady) {
    vec3 place = vec3(clamp(floor(steps), vec2(0), last.xy) * grid.xy + grid.zw, last.z);
#ifdef T2D_MIPMAPS
    return textureGrad(page, place, dFdx(steady) * grid.xy, dFdy(steady) * grid.xy);
#else
    return texture(page, place);
#endif
}

// As t2d_fetch, but within half a texel of an edge it blends in the opposite one, on the axes that wrap.
vec4 t2d_fetch_around(sampler2DArray page, vec4 grid, vec3 last, vec2 steps, vec2 steady, vec2 wraps) {
    vec4 found = t2d_fetch(page, grid, last, steps, steady);
#ifdef T2D_WRAPS
    steps = floor(steps);
    vec2 near = clamp(steps, vec2(0), last.xy), share = wraps * abs(steps - near) / 256.0;
    if (share.x + share.y > 0.0) {
        vec4 places = vec4(near, last.xy - near) * grid.xyxy + grid.zwzw;
        vec4 across = textureLod(page, vec3(places.zy, last.z), 0.0), up = textureLod(page, vec3(places.xw, last.z), 0.0);
        found = mix(mix(found, across, share.x), mix(up, textureLod(page, vec3(places.zw, last.z), 0.0), share.x), share.y);
    }
#endif
    return found;
}

vec4 t2d_look_up(sampler2DArray page, vec4 rect, vec4 sheet, vec4 trim, vec2 uv, vec2 wraps) {
    vec2 texel = t2d_as_stored(clamp(uv, 0.0, 1.0) * trim.zw - trim.xy, rect, sheet);
    vec2 steady = t2d_in_steps(t2d_as_stored(uv * trim.zw, rect, sheet), sheet);
    vec4 found = t2d_fetch_around(page, t2d_grid_of(rect, sheet), t2d_last_of(rect, sheet), t2d_in_steps(texel, sheet), steady, wraps);
    bool is_stored = all(lessThan(abs(texel - rect.zw / 2.0), rect.zw / 2.0 + 0.01));
    return t2d_has(sheet, T2D_PLAIN) ? vec4(1) : is_stored && t2d_has(sheet, T2D_LOADED) ? found : vec4(0);
}

#ifdef T2D_SHAPES
vec2 t2d_to_local(vec2 pixels) {
    return vec2(dot(t2d_inverse.xy, pixels), dot(t2d_inverse.zw, pixels));
}

// How much of this pixel lies within `radius` of something that is `offset` away.
float t2d_within(vec2 offset, float radius) {
    float distance = length(offset);
    vec2 normal = distance > 0.0 ? offset / distance : vec2(0, 1);
    float pixel = length(t2d_inverse.xy * normal.x + t2d_inverse.zw * normal.y);
    return clamp(0.5 + (radius - distance) / pixel, 0.0, 1.0) - clamp(0.5 - (radius + distance) / pixel, 0.0, 1.0);
}

float t2d_box_coverage(vec2 point, vec2 half_size, float corner) {
    vec2 pixel = vec2(length(t2d_inverse.xy), length(t2d_inverse.zw));
    half_size = max(half_size, 0.0);
    vec2 between = clamp(0.5 + (half_size - point) / pixel, 0.0, 1.0) - clamp(0.5 - (half_size + point) / pixel, 0.0, 1.0);
    vec2 past = point - half_size + corner;
    bool is_rounded = corner > 0.0 && min(past.x, past.y) > 0.0;
    return is_rounded ? min(between.x * between.y, t2d_within(past, corner)) : between.x * between.y;
}

float t2d_coverage() {
    vec2 point = abs(t2d_to_local(gl_FragCoord.xy - t2d_box.xy)), half_size = t2d_box.zw;
    float corner = min(t2d_style.y, min(half_size.x, half_size.y)), half_stroke = t2d_style.z / 2.0;
    float outer = t2d_box_coverage(point, half_size + half_stroke, t2d_style.y > 0.0 ? corner + half_stroke : 0.0);
    return half_stroke > 0.0 ? max(outer - t2d_box_coverage(point, half_size - half_stroke, corner - half_stroke), 0.0) : outer;
}
#endif

#ifdef T2D_WRAPS
#define T2D_OWN_WRAPS t2d_wraps
#else
#define T2D_OWN_WRAPS vec2(0)
#endif

#ifdef T2D_MATERIAL
vec4 effect(vec2 uv);

vec4 t2d_picture() {
#ifdef T2D_MESHES
    // The offset keeps a pixel centre that lies on a seam from wrapping by rounding error.
    vec2 offset = 1.0 / (128.0 * t2d_trim.zw);
    return effect(t2d_period.x > 0.0 ? fract(t2d_uv + offset) - offset : t2d_uv);
#else
    return effect(t2d_uv);
#endif
}
#elif defined(T2D_UNTEXTURED)
vec4 t2d_picture() {
    return vec4(1);
}
#else
vec4 t2d_picture() {
#ifdef T2D_MESHES
    vec2 steps = floor(t2d_steps);
    steps -= t2d_period.xy * floor((steps - t2d_period.zw + 0.5) / max(t2d_period.xy, 1.0));
    vec4 found = t2d_fetch_around(t2d_page, t2d_grid, t2d_last, steps, t2d_steps, T2D_OWN_WRAPS);
    found *= float(steps == clamp(steps, t2d_kept.xy, t2d_kept.zw));
#else
    vec4 found = t2d_fetch(t2d_page, t2d_grid, t2d_last, t2d_steps, t2d_steps);
#endif
#if defined(T2D_SHAPES) || defined(T2D_STRIPS)
    found = t2d_style.x > 0.0 ? vec4(1) : found;
#endif
    return found;
}
#endif

void main() {
    vec4 color = t2d_picture();
#ifdef T2D_MESHES
    color *= t2d_shade;
#endif
#ifdef T2D_SHAPES
    if (t2d_box.z >= 0.0) {
        color *= t2d_coverage();
    }
#endif
#ifdef T2D_STRIPS
    color *= texelFetch(t2d_masks, t2d_strip.x * int(gl_FragCoord.x) + t2d_strip.y * int(gl_FragCoord.y) + t2d_strip.z).x;
#endif
    t2d_result = color * t2d_color;
}
