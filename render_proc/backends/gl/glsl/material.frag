// What a material's source may use. programs.py defines T2D_EACH_TEXTURE, and a constant for each name.

const int picture = 0;
uniform int pass_index;
uniform float pixel_ratio;

#define T2D_DECLARE(n, page) uniform sampler2DArray page;
T2D_EACH_TEXTURE(T2D_DECLARE)
uniform vec4 t2d_named[24];  // three rows of the catalog's regions for each texture, from 1

vec4 sample_texture(int name, vec2 uv) {
#define T2D_SAMPLE(n, page) if (name == n) return t2d_look_up(page, t2d_named[3 * n], t2d_named[3 * n + 1], t2d_named[3 * n + 2], uv, vec2(0));
    T2D_EACH_TEXTURE(T2D_SAMPLE)
    return t2d_look_up(t2d_page, t2d_rect, t2d_sheet, t2d_trim, uv, T2D_OWN_WRAPS);
}

vec2 texture_size(int name) {
    return name == picture ? t2d_trim.zw : t2d_named[3 * name + 2].zw;
}
