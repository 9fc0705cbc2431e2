// A surface's picture, tinted.

uniform sampler2DArray t2d_page;

in vec2 t2d_place;
layout(location = 0) out vec4 result;

void main() {
    result = texture(t2d_page, vec3(t2d_place, 0)) * t2d_color;
}
