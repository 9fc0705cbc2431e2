// Places one corner of one quad. There are no attributes: all comes from the tables.
// render_proc/pipeline/transform.py writes the records, and shm/rows.py explains the elements.

uniform isamplerBuffer t2d_entries;
uniform usamplerBuffer t2d_records, t2d_frames;
uniform samplerBuffer t2d_regions, t2d_positions, t2d_rotations, t2d_scales, t2d_colors;

uniform ivec4 t2d_range;  // first, count, quads in an instance, and the slot of a batch that is drawn whole
uniform vec4 t2d_axes;    // from the group's space to pixels: a, b, c, d
uniform vec4 t2d_shift;   // tx, ty; then from pixels to clip space
uniform vec4 t2d_tint;
uniform float t2d_snap;   // the size of a logical pixel, or 0 not to snap

invariant gl_Position;

const uint BATCH = 8u, REPEATS = 16u, ON_GRID = 32u;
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

vec2 snapped(vec2 pixel, float grid) {
    return floor(pixel / grid + 0.5 - 1.0 / 128.0) * grid;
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

#ifdef T2D_SHAPES
// A box, line or stretch of a path: `half_size` about `centre`, along the unit vector `along`.
vec2 place_outline(mat2 linear, vec2 centre, vec2 along, vec2 half_size, float margin, vec2 side) {
    vec2 u = linear * along, v = linear * vec2(-along.y, along.x);
    float area = u.x * v.y - u.y * v.x;
    // Room for the smooth edge, but never more than EDGE_PIXELS in cull.py allows.
    vec2 lengths = vec2(length(u), length(v));
    vec2 edge = min(0.55 * lengths.yx / abs(area), 1.45 / lengths);
    vec2 local = (2.0 * side - 1.0) * (half_size + margin + edge);
    t2d_inverse = vec4(v.y, -v.x, -u.y, u.x) / area;
    t2d_uv = 0.5 + 0.5 * local / max(half_size, 1e-6);
    return min(half_size.x, half_size.y) + margin > 0.0 ? centre + u * local.x + v * local.y : NOWHERE;
}

vec2 point_at(int element, mat2 axes, vec2 origin) {
    return to_pixels(origin + axes * texelFetch(t2d_positions, element).xy);
}

vec2 unit(vec2 vector) {
    return vector == vec2(0) ? vec2(1, 0) : normalize(vector);
}

vec2 place_shape(uint form, int element, vec2 side, vec4 first, vec4 second, uvec4 third) {
    mat2 axes = mat2(first), linear = mat2(t2d_axes) * axes;
    vec2 origin = second.xy;
    float corner = uintBitsToFloat(third.y), stroke = uintBitsToFloat(third.w);
    t2d_style = vec4(form, corner, stroke, (third.z & REPEATS) != 0u);
    t2d_sheet = vec4(0, T2D_PLAIN + T2D_LOADED, 0, 0);
    t2d_rect = t2d_trim = vec4(0, 0, 1, 1);

    if (form <= T2D_LINE) {
        vec2 start = vec2(0), extent = second.zw;
        if (element >= 0) {
            float scalar = texelFetch(t2d_rotations, element).x;
            start = texelFetch(t2d_positions, element).xy;
            extent = form == T2D_BOX ? vec2(2.0 * scalar) : texelFetch(t2d_scales, element).xy - start;
            stroke = form == T2D_BOX ? stroke : scalar;
        }
        vec2 along = vec2(1, 0), half_size = extent / 2.0;
        if (form == T2D_LINE) {
            along = unit(extent);
            half_size = vec2(length(extent) + (corner > 0.0 ? stroke : 0.0), stroke) / 2.0;
            start += extent / 2.0;
            t2d_style.z = stroke = 0.0;
        }
        t2d_ends = vec4(to_pixels(origin + axes * start), half_size);
        return place_outline(linear, t2d_ends.xy, along, half_size, stroke / 2.0, side);
    }
    if (form == T2D_PATH) {
        vec2 start = texelFetch(t2d_positions, element + 1).xy, end = texelFetch(t2d_positions, element + 2).xy;
        vec2 run = end - start;
        // Decided on the stored points: two transforms of one point need not round alike.
        t2d_style.y = float(texelFetch(t2d_positions, element).xy != start)
                    + 2.0 * float(texelFetch(t2d_positions, element + 3).xy != end);
        t2d_ends = vec4(point_at(element + 1, axes, origin), point_at(element + 2, axes, origin));
        t2d_neighbours = vec4(point_at(element, axes, origin), point_at(element + 3, axes, origin));
        vec2 half_size = vec2(length(run) + stroke, stroke) / 2.0;
        vec2 pixel = place_outline(linear, (t2d_ends.xy + t2d_ends.zw) / 2.0, unit(run), half_size, 0.0, side);
        // Neighbours must measure in the same space, to agree on which of them draws a pixel.
        t2d_inverse = vec4(linear[1].y, -linear[1].x, -linear[0].y, linear[0].x) / determinant(linear);
        return pixel;
    }

    // A triangle is a quad whose last two corners are one.
    int vertex = element + min(gl_VertexID & 3, 2);
    vec2 pixel = point_at(vertex, axes, origin), pair = texelFetch(t2d_scales, vertex).xy;
    t2d_shade = t2d_premultiplied(texelFetch(t2d_colors, vertex));
    t2d_uv = pair;
    if (form == T2D_MESH) {
        use_region(int(texelFetch(t2d_frames, element).x & T2D_INDEX_MASK));
        return pixel;
    }
    float outward = texelFetch(t2d_rotations, vertex).x;
    vec2 before = unit(linear * direction(pair.x)), after = unit(linear * direction(pair.y));
    vec2 along = (before + after) / max(1.0 + dot(before, after), 0.125);
    t2d_shade *= 0.5 - 0.5 * outward;
    t2d_uv = texelFetch(t2d_positions, vertex).xy;
    return pixel + 0.5 * outward * sign(determinant(linear)) * vec2(along.y, -along.x);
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
        vec4 edge = side.y == 0.0 ? first : second;
        point = side.x == 0.0 ? edge.xy : edge.zw;
        across = first.zw - first.xy;
    } else {
        vec2 turn = direction(texelFetch(t2d_rotations, element).x);
        vec2 local = (start - second.zw * t2d_trim.zw + side * stored) * texelFetch(t2d_scales, element).xy;
        local = texelFetch(t2d_positions, element).xy + mat2(turn.x, -turn.y, turn.y, turn.x) * local;
        point = second.xy + mat2(first) * local;
        across = mat2(first) * vec2(turn.x, -turn.y);
    }
#ifndef T2D_MATERIAL
    t2d_grid = t2d_grid_of(t2d_rect, t2d_sheet);
    t2d_last = t2d_last_of(t2d_rect, t2d_sheet);
    t2d_steps = t2d_in_steps(t2d_as_stored(side * stored, t2d_rect, t2d_sheet), t2d_sheet);
#endif
    t2d_uv = (start + side * stored) / t2d_trim.zw;
    vec2 pixel = to_pixels(point);
    across = abs(mat2(t2d_axes) * across);
    if (min(across.x, across.y) <= 1e-4 * max(across.x, across.y)) {
        vec2 origin = to_pixels(second.xy);
        if ((third.z & ON_GRID) != 0u) {
            pixel += snapped(origin, max(t2d_snap, 1.0)) - origin;
        } else if (t2d_snap > 0.0) {
            pixel = snapped(pixel, t2d_snap);
        }
    }
    return t2d_has(t2d_sheet, T2D_NEAREST) ? pixel + NUDGE : pixel;
}

void main() {
    int quad = gl_InstanceID * t2d_range.z + (gl_VertexID >> 2);
    bool is_spare = quad >= t2d_range.y;  // the last instance may be too long
    quad = is_spare ? 0 : quad;
    ivec2 entry = t2d_range.w > 0 ? ivec2(t2d_range.w, 0) : texelFetch(t2d_entries, t2d_range.x + quad).xy;
    vec4 first = uintBitsToFloat(texelFetch(t2d_records, 3 * entry.x));
    vec4 second = uintBitsToFloat(texelFetch(t2d_records, 3 * entry.x + 1));
    uvec4 third = texelFetch(t2d_records, 3 * entry.x + 2);
    uint form = third.z & 7u;
    int element = t2d_range.w > 0 ? t2d_range.x + quad * (form >= T2D_MESH ? 3 : 1) : entry.y;
    vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1);

    vec4 color = t2d_tint * vec4(uvec4(third.x, third.x >> 8, third.x >> 16, third.x >> 24) & 255u) / 255.0;
    if ((third.z & BATCH) != 0u && form <= T2D_LINE) {
        color *= texelFetch(t2d_colors, element);
    }
    t2d_color = t2d_premultiplied(color);

#ifdef T2D_SHAPES
    t2d_style = vec4(T2D_PICTURE);
    vec2 pixel = form == T2D_PICTURE ? place_picture(element, side, first, second, third)
                                     : place_shape(form, element, side, first, second, third);
#else
    vec2 pixel = place_picture(element, side, first, second, third);
#endif
    bool is_drawn = !is_spare && is_finite(pixel) && t2d_has(t2d_sheet, T2D_LOADED);
    gl_Position = vec4((is_drawn ? pixel : NOWHERE) * t2d_shift.zw - 1.0, 0.0, 1.0);
}
