// Places one corner of one quad. There are no attributes: all comes from the tables.
// render_proc/pipeline/transform.py writes the records, and shm/protocol/rows.py explains the elements.

uniform isamplerBuffer t2d_entries;
uniform usamplerBuffer t2d_records, t2d_frames;
uniform samplerBuffer t2d_regions, t2d_positions, t2d_rotations, t2d_scales, t2d_colors;

uniform ivec4 t2d_range;  // first, count, quads in an instance, and the slot of a batch that is drawn whole
uniform vec4 t2d_group[4];
#define t2d_axes t2d_group[0]   // from the group's space to pixels: a, b, c, d
#define t2d_shift t2d_group[1]  // tx, ty; then from pixels to clip space
#define t2d_tint t2d_group[2]
// What tx and ty have beyond whole logical pixels; the grid, or 0 not to snap; the pixel ratio.
#define t2d_snap t2d_group[3]

invariant gl_Position;

const uint BATCH = 8u, REPEATS = 16u, ON_GRID = 32u, CORNERS = 64u, IN_PIXELS = 128u;
const vec2 NOWHERE = vec2(-8.0);

// An edge that runs exactly through pixel centres would leave "nearest" to choose texels by rounding error.
const vec2 NUDGE = vec2(-1.0 / 128.0);

vec2 to_pixels(vec2 point) {
    return t2d_axes.xy * point.x + t2d_axes.zw * point.y + t2d_shift.xy;
}

// Cosine and sine, exact at right angles.
vec2 direction(float degrees) {
    float quarters = round(degrees / 90.0);
    float rest = radians(degrees - 90.0 * quarters);
    vec2 turned = rest == 0.0 ? vec2(1, 0) : vec2(cos(rest), sin(rest));
    int quadrant = int(mod(quarters, 4.0));
    turned = (quadrant & 1) == 1 ? vec2(-turned.y, turned.x) : turned;
    return quadrant >= 2 ? -turned : turned;
}

// The whole pixels of the shift are added after rounding, so that a pan cannot tip a point that is near a tie.
vec2 snapped(vec2 point) {
    float grid = max(t2d_snap.z, 1.0);
    vec2 pixel = t2d_axes.xy * point.x + t2d_axes.zw * point.y + t2d_snap.xy;
    return floor(pixel / grid + 0.5 - 1.0 / 128.0) * grid + (t2d_shift.xy - t2d_snap.xy);
}

bool is_along_an_axis(vec2 vector) {
    vector = abs(vector);
    return min(vector.x, vector.y) <= 1e-4 * max(vector.x, vector.y);
}

vec2 corner_at(vec2 side, vec4 first, vec4 second) {
    vec4 edge = side.y == 0.0 ? first : second;
    return side.x == 0.0 ? edge.xy : edge.zw;
}

bool is_finite(vec2 point) {
    return all(lessThan(floatBitsToUint(point) & 0x7FFFFFFFu, uvec2(0x7F800000u)));
}

// Returns the size of what is stored of the picture, upright.
vec2 use_region(int region) {
    t2d_rect = texelFetch(t2d_regions, 3 * region);
    t2d_sheet = texelFetch(t2d_regions, 3 * region + 1);
    t2d_trim = texelFetch(t2d_regions, 3 * region + 2);
    return t2d_has(t2d_sheet, T2D_TURNED) ? t2d_rect.wz : t2d_rect.zw;
}

// `texel` is from the bottom left of what is stored, upright.
void sample_at(vec2 texel) {
#ifndef T2D_MATERIAL
    t2d_grid = t2d_grid_of(t2d_rect, t2d_sheet);
    t2d_last = t2d_last_of(t2d_rect, t2d_sheet);
    t2d_steps = t2d_in_steps(t2d_as_stored(texel, t2d_rect, t2d_sheet), t2d_sheet);
#endif
}

#if defined(T2D_SHAPES) || defined(T2D_STRIPS)
void use_no_region() {
    t2d_style.x = 1.0;
    t2d_sheet = vec4(0, T2D_PLAIN + T2D_LOADED, 0, 0);
    t2d_rect = t2d_trim = vec4(0, 0, 1, 1);
    sample_at(vec2(0));
}
#endif

#ifdef T2D_SHAPES
// A box or line: `half_size` about `centre`, along the unit vector `along`.
vec2 place_outline(mat2 linear, vec2 centre, vec2 along, vec2 half_size, float margin, vec2 side) {
    vec2 u = linear * along, v = linear * vec2(-along.y, along.x);
    float area = u.x * v.y - u.y * v.x;
    // Room for the smooth edge, but never more than EDGE_PIXELS in cull.py allows.
    vec2 lengths = vec2(length(u), length(v));
    vec2 edge = min(0.55 * lengths.yx / abs(area), 1.45 / lengths);
    vec2 local = (2.0 * side - 1.0) * (half_size + margin + edge);
    t2d_box = vec4(centre, half_size);
    t2d_inverse = vec4(v.y, -v.x, -u.y, u.x) / area;
    t2d_uv = 0.5 + 0.5 * local / max(half_size, 1e-6);
    return min(half_size.x, half_size.y) + margin > 0.0 ? centre + u * local.x + v * local.y : NOWHERE;
}

// A filled box with square corners, whose record is those corners.
vec2 place_rectangle(vec2 side, vec4 first, vec4 second) {
    mat2 sides = mat2(t2d_axes) * mat2(first.zw - first.xy, second.xy - first.xy);
    vec2 centre = to_pixels((first.xy + second.zw) / 2.0), size = abs(sides[0]) + abs(sides[1]);
    if (!is_along_an_axis(sides[0]) || !is_along_an_axis(sides[1])) {
        return place_outline(sides, centre, vec2(1, 0), vec2(0.5), 0.0, side);
    }
    vec2 point = corner_at(side, first, second), outward = sign(sides * (side - 0.5));
    vec2 pixel = (t2d_snap.z > 0.0 ? snapped(point) : to_pixels(point)) + NUDGE;
    bvec2 is_thin = lessThan(size, vec2(255.0 / 256.0));
    pixel = mix(pixel, centre + outward * (size / 2.0 + 0.55), is_thin);
    pixel = clamp(pixel, vec2(-1), 2.0 / t2d_shift.zw + 1.0);  // clipping a huge triangle would move its edges
    t2d_box = vec4(mix(vec2(0), centre, is_thin), mix(vec2(1e9), size / 2.0, is_thin));
    t2d_uv = side + inverse(sides) * (pixel - to_pixels(point));
    return determinant(sides) != 0.0 ? pixel : NOWHERE;
}

vec2 place_shape(uint form, int element, vec2 side, vec4 first, vec4 second, uvec4 third) {
    use_no_region();
    if ((third.z & CORNERS) != 0u) {
        return place_rectangle(side, first, second);
    }
    float corner = uintBitsToFloat(third.y), stroke = uintBitsToFloat(third.w);
    vec2 start = vec2(0), extent = second.zw;
    if (element >= 0) {
        float scalar = texelFetch(t2d_rotations, element).x;
        start = texelFetch(t2d_positions, element).xy;
        extent = form == T2D_BOX ? vec2(2.0 * scalar) : texelFetch(t2d_scales, element).xy - start;
        stroke = form == T2D_BOX ? stroke : scalar;
    }
    bool in_pixels = (third.z & IN_PIXELS) != 0u;
    mat2 linear = mat2(t2d_axes) * mat2(first);
    vec2 along = vec2(1, 0), half_size = extent / 2.0;
    if (form == T2D_LINE) {
        start += extent / 2.0;
        extent = in_pixels ? linear * extent / t2d_snap.w : extent;
        along = extent == vec2(0) ? along : normalize(extent);
        half_size = vec2(length(extent) + (corner > 0.0 ? stroke : 0.0), stroke) / 2.0;
        stroke = 0.0;
    }
    t2d_style.yz = vec2(corner, stroke);
    vec2 centre = to_pixels(second.xy + mat2(first) * start);
    return place_outline(in_pixels ? mat2(t2d_snap.w) : linear, centre, along, half_size, stroke / 2.0, side);
}
#endif

#ifdef T2D_STRIPS
// Part of a path or fill, as strips.py lists it.
vec2 place_strip(ivec4 entry, ivec2 side, vec4 first, vec4 second) {
    use_no_region();
    ivec2 corner = ivec2(entry.z & 0xFFFF, entry.z >> 16), size = ivec2(entry.w & 0xFFFF, entry.w >> 16);
    t2d_strip = entry.y == 0 ? ivec3(0) : ivec3(1, size.x, entry.y - corner.x - size.x * corner.y);
    vec2 pixel = vec2(corner + side * size);
    t2d_uv = inverse(mat2(t2d_axes) * mat2(first)) * (pixel - to_pixels(second.xy));
    return pixel;
}
#endif

#ifdef T2D_MESHES
// A triangle is a quad whose last two corners are one.
vec2 place_triangle(int element, vec4 first, vec4 second, uvec4 third) {
    int vertex = element + min(gl_VertexID & 3, 2);
    use_region(int(texelFetch(t2d_frames, element).x & T2D_INDEX_MASK));
    t2d_shade = t2d_premultiplied(texelFetch(t2d_colors, vertex));
    t2d_uv = texelFetch(t2d_scales, vertex).xy;
    sample_at(t2d_uv * t2d_trim.zw - t2d_trim.xy);

    // The box of the whole picture, in the texels of what is stored of it.
    vec2 one = t2d_as_stored(-t2d_trim.xy, t2d_rect, t2d_sheet);
    vec2 other = t2d_as_stored(t2d_trim.zw - t2d_trim.xy, t2d_rect, t2d_sheet);
    vec2 low = min(one, other), high = max(one, other);
    float repeats = float((third.z & REPEATS) != 0u);
    t2d_period = vec4(repeats * (high - low) * t2d_steps_a_texel(t2d_sheet), floor(t2d_in_steps(low, t2d_sheet)));
    t2d_kept.xy = mix(t2d_kept.xy, floor(t2d_in_steps(vec2(0), t2d_sheet)), lessThan(low, vec2(0)));
    t2d_kept.zw = mix(t2d_kept.zw, floor(t2d_in_steps(t2d_rect.zw, t2d_sheet)) - 1.0, greaterThan(high, t2d_rect.zw));
#ifdef T2D_WRAPS
    t2d_wraps = repeats * float(!t2d_has(t2d_sheet, T2D_NEAREST)) * vec2(equal(high - low, t2d_rect.zw));
#endif
    return to_pixels(second.xy + mat2(first) * texelFetch(t2d_positions, vertex).xy);
}
#endif

vec2 place_picture(int element, vec2 side, vec4 first, vec4 second, uvec4 third) {
    vec2 stored = use_region(int((element < 0 ? third.y : texelFetch(t2d_frames, element).x) & T2D_INDEX_MASK));
    vec2 start = t2d_trim.xy, point, across;
#ifdef T2D_MATERIAL
    start = vec2(0);  // as `picture_box` in measure.py
    stored = t2d_trim.zw;
#endif
    if (element < 0) {
        point = corner_at(side, first, second);
        across = first.zw - first.xy;
    } else {
        vec2 turn = direction(texelFetch(t2d_rotations, element).x);
        vec2 local = (start - second.zw * t2d_trim.zw + side * stored) * texelFetch(t2d_scales, element).xy;
        local = texelFetch(t2d_positions, element).xy + mat2(turn.x, -turn.y, turn.y, turn.x) * local;
        point = second.xy + mat2(first) * local;
        across = mat2(first) * vec2(turn.x, -turn.y);
    }
    sample_at(side * stored);
    t2d_uv = (start + side * stored) / t2d_trim.zw;
    vec2 pixel = to_pixels(point);
    if (is_along_an_axis(mat2(t2d_axes) * across)) {
        if ((third.z & ON_GRID) != 0u) {
            pixel += snapped(second.xy) - to_pixels(second.xy);
        } else if (t2d_snap.z > 0.0) {
            pixel = snapped(point);
        }
    }
    return t2d_has(t2d_sheet, T2D_NEAREST) ? pixel + NUDGE : pixel;
}

void main() {
    int quad = gl_InstanceID * t2d_range.z + (gl_VertexID >> 2);
    bool is_spare = quad >= t2d_range.y;  // the last instance may be too long
    quad = is_spare ? 0 : quad;
    ivec4 entry = t2d_range.w > 0 ? ivec4(t2d_range.w, 0, 0, 0) : texelFetch(t2d_entries, t2d_range.x + quad);
    vec4 first = uintBitsToFloat(texelFetch(t2d_records, 3 * entry.x));
    vec4 second = uintBitsToFloat(texelFetch(t2d_records, 3 * entry.x + 1));
    uvec4 third = texelFetch(t2d_records, 3 * entry.x + 2);
    uint form = third.z & 7u;
    int element = t2d_range.w > 0 ? t2d_range.x + quad * (form == T2D_MESH ? 3 : 1) : entry.y;
    vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1);

    vec4 color = t2d_tint * vec4(uvec4(third.x, third.x >> 8, third.x >> 16, third.x >> 24) & 255u) / 255.0;
    if ((third.z & BATCH) != 0u && form <= T2D_LINE) {
        color *= texelFetch(t2d_colors, element);
    }
    t2d_color = t2d_premultiplied(color);

    // Each part of the shader starts with values that leave the other kinds of quad as they are.
#if defined(T2D_SHAPES) || defined(T2D_STRIPS)
    t2d_style = vec3(0);
#endif
#ifdef T2D_SHAPES
    t2d_box = vec4(-1);
    t2d_inverse = vec4(1, 0, 0, 1);
#endif
#ifdef T2D_STRIPS
    t2d_strip = ivec3(0);
#endif
#ifdef T2D_MESHES
    t2d_shade = vec4(1);
    t2d_period = vec4(0);
    t2d_kept = vec4(-1e30, -1e30, 1e30, 1e30);
#endif
#ifdef T2D_WRAPS
    t2d_wraps = vec2(0);
#endif

    vec2 pixel =
#ifdef T2D_SHAPES
        form == T2D_BOX || form == T2D_LINE ? place_shape(form, element, side, first, second, third) :
#endif
#ifdef T2D_STRIPS
        form == T2D_PATH || form == T2D_FILL ? place_strip(entry, ivec2(side), first, second) :
#endif
#ifdef T2D_MESHES
        form == T2D_MESH ? place_triangle(element, first, second, third) :
#endif
#ifdef T2D_UNTEXTURED
        NOWHERE;
#else
        place_picture(element, side, first, second, third);
#endif
    bool is_drawn = !is_spare && is_finite(pixel) && t2d_has(t2d_sheet, T2D_LOADED);
    gl_Position = vec4((is_drawn ? pixel : NOWHERE) * t2d_shift.zw - 1.0, 0.0, 1.0);
}
