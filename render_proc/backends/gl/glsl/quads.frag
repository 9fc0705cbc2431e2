// Shades one pixel of a quad: its picture, through a material if it has one, times its coverage and colour.

uniform sampler2DArray t2d_page;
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

vec4 t2d_look_up(sampler2DArray page, vec4 rect, vec4 sheet, vec4 trim, vec2 uv, vec2 steady) {
    vec2 texel = t2d_as_stored(clamp(uv, 0.0, 1.0) * trim.zw - trim.xy, rect, sheet);
    steady = t2d_in_steps(t2d_as_stored(steady * trim.zw, rect, sheet), sheet);
    vec4 found = t2d_fetch(page, t2d_grid_of(rect, sheet), t2d_last_of(rect, sheet), t2d_in_steps(texel, sheet), steady);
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

vec2 t2d_from_segment(vec2 start, vec2 end) {
    vec2 from_start = t2d_to_local(gl_FragCoord.xy - start), from_end = t2d_to_local(gl_FragCoord.xy - end);
    vec2 run = t2d_to_local(end - start);
    float along = dot(from_start, run), whole = dot(run, run);
    return along <= 0.0 ? from_start : along >= whole ? from_end : from_start - run * (along / whole);
}

float t2d_coverage() {
    uint form = uint(t2d_style.x);
    float half_stroke = t2d_style.z / 2.0;
    if (form == T2D_BOX || form == T2D_LINE) {
        vec2 point = abs(t2d_to_local(gl_FragCoord.xy - t2d_ends.xy)), half_size = t2d_ends.zw;
        float corner = min(t2d_style.y, min(half_size.x, half_size.y));
        float outer = t2d_box_coverage(point, half_size + half_stroke, t2d_style.y > 0.0 ? corner + half_stroke : 0.0);
        return half_stroke > 0.0 ? max(outer - t2d_box_coverage(point, half_size - half_stroke, corner - half_stroke), 0.0) : outer;
    }
    if (form == T2D_PATH) {
        // Only the nearest segment draws a pixel, so a translucent stroke is no darker at its joins.
        vec2 own = t2d_from_segment(t2d_ends.xy, t2d_ends.zw);
        vec2 before = t2d_from_segment(t2d_neighbours.xy, t2d_ends.xy);
        vec2 after = t2d_from_segment(t2d_ends.zw, t2d_neighbours.zw);
        // A tie goes to the earlier one, by a margin, so that rounding cannot make the two disagree.
        const float margin = 1.00001;
        int joins = int(t2d_style.y);
        bool yields = (joins & 1) != 0 && dot(before, before) <= margin * dot(own, own);
        yields = yields || (joins & 2) != 0 && margin * dot(after, after) < dot(own, own);
        return yields ? 0.0 : t2d_within(own, half_stroke);
    }
    return 1.0;
}

vec2 t2d_own_uv() {
    // The offset keeps a pixel centre that lies on a seam from wrapping by rounding error.
    return t2d_style.w > 0.0 ? fract(t2d_uv + 1.0 / (128.0 * t2d_trim.zw)) - 1.0 / (128.0 * t2d_trim.zw) : t2d_uv;
}
#else
vec2 t2d_own_uv() {
    return t2d_uv;
}
#endif

#ifdef T2D_MATERIAL
vec4 effect(vec2 uv);
#endif

void main() {
#if defined(T2D_MATERIAL)
    vec4 color = effect(t2d_own_uv());
#elif defined(T2D_SHAPES)
    vec4 color = vec4(1);
    if (uint(t2d_style.x) == T2D_PICTURE) {
        color = t2d_fetch(t2d_page, t2d_grid, t2d_last, t2d_steps, t2d_steps);
    } else if (uint(t2d_style.x) == T2D_MESH) {
        color = t2d_look_up(t2d_page, t2d_rect, t2d_sheet, t2d_trim, t2d_own_uv(), t2d_uv);
    }
#else
    vec4 color = t2d_fetch(t2d_page, t2d_grid, t2d_last, t2d_steps, t2d_steps);
#endif
#ifdef T2D_SHAPES
    color *= uint(t2d_style.x) >= T2D_MESH ? t2d_shade : vec4(t2d_coverage());
#endif
    t2d_result = color * t2d_color;
}
