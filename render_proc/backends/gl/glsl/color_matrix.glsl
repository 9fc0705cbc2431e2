uniform mat4 weights;
uniform vec4 offset;

vec4 effect(vec2 uv) {
    vec4 color = sample_texture(picture, uv);
    color.rgb /= max(color.a, 1e-6);
    color = clamp(weights * color + offset, 0.0, 1.0);
    return vec4(color.rgb * color.a, color.a);
}
