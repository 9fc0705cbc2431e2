// Comes before every shader. Names carry a prefix because a user's material is compiled along with them.

const uint T2D_PICTURE = 0u, T2D_BOX = 1u, T2D_LINE = 2u, T2D_PATH = 3u, T2D_MESH = 4u, T2D_FILL = 5u;
const uint T2D_INDEX_MASK = 0xFFFFFu;
const int T2D_NEAREST = 1, T2D_TURNED = 2, T2D_LOADED = 4, T2D_PLAIN = 8;

uniform vec2 t2d_origin;  // where the framebuffer lies in its surface; programs.py adds it to each fragment's place

// T2D_VARYING is `out` or `in`. A value that a variant's fragments do not read is a plain variable there.
flat T2D_VARYING vec4 t2d_color;
#ifndef T2D_MATERIAL
flat T2D_VARYING vec4 t2d_grid;
flat T2D_VARYING vec3 t2d_last;
T2D_VARYING vec2 t2d_steps;  // never `noperspective`: llvmpipe warps such a value where it clips a triangle
#endif
#ifdef T2D_MATERIAL
flat T2D_VARYING vec4 t2d_rect, t2d_sheet, t2d_trim;  // a row of the catalog's regions
T2D_VARYING vec2 t2d_uv;
#else
vec4 t2d_rect, t2d_sheet, t2d_trim;
vec2 t2d_uv;
#endif
#if defined(T2D_SHAPES) || defined(T2D_STRIPS)
flat T2D_VARYING vec3 t2d_style;    // whether it has no picture; corner radius; stroke
#endif
#ifdef T2D_SHAPES
flat T2D_VARYING vec4 t2d_box;      // its centre in pixels, then its half size in its own units
flat T2D_VARYING vec4 t2d_inverse;  // the rows of the matrix from pixels to those units
#endif
#ifdef T2D_STRIPS
flat T2D_VARYING ivec3 t2d_strip;   // a pixel's byte of the masks is the dot product of this and (x, y, 1)
#endif
#ifdef T2D_MESHES
T2D_VARYING vec4 t2d_shade;
flat T2D_VARYING vec4 t2d_period;   // in steps: the size of a repeat, or zero; then where one starts
flat T2D_VARYING vec4 t2d_kept;     // in steps: the box outside which the picture was trimmed
#endif
#ifdef T2D_WRAPS
flat T2D_VARYING vec2 t2d_wraps;    // 1 on each stored axis along which the filter wraps
#endif

bool t2d_has(vec4 sheet, int flag) {
    return (int(sheet.y) & flag) != 0;
}

// A turned picture is stored a quarter turn clockwise.
vec2 t2d_as_stored(vec2 texel, vec4 rect, vec4 sheet) {
    return t2d_has(sheet, T2D_TURNED) ? vec2(texel.y, rect.w - texel.x) : texel;
}

// A region is sampled on a grid of steps from its first texel's centre: whole texels for "nearest", else
// 256ths. Sums of those are exact, so an image looks the same wherever on its page it was put.
float t2d_steps_a_texel(vec4 sheet) {
    return t2d_has(sheet, T2D_NEAREST) ? 1.0 : 256.0;
}

vec2 t2d_in_steps(vec2 texel, vec4 sheet) {
    return (texel - 0.5) * t2d_steps_a_texel(sheet) + 0.5;
}

// The size of a step on the page, then where the first lies.
vec4 t2d_grid_of(vec4 rect, vec4 sheet) {
    return vec4(sheet.zw / t2d_steps_a_texel(sheet), (rect.xy + 0.5) * sheet.zw);
}

// The last step, then the page's layer.
vec3 t2d_last_of(vec4 rect, vec4 sheet) {
    return vec3(max(rect.zw - 1.0, 0.0) * t2d_steps_a_texel(sheet), sheet.x);
}

vec4 t2d_premultiplied(vec4 color) {
    return vec4(color.rgb * color.a, color.a);
}
