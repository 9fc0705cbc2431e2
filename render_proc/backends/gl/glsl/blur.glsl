uniform float radius;

vec4 effect(vec2 uv) {
    vec2 texels = texture_size(picture);
    vec2 axis = pass_index == 0 ? vec2(1, 0) : vec2(0, 1);
    float sigma = clamp(radius * pixel_ratio, 1e-3, 1e4);
    // A tap between two texels reads both. Past 64 taps a side they spread out, to bound the cost.
    float stride = max(1.0, 3.0 * sigma / 128.0);
    vec4 sum = sample_texture(picture, uv);
    float total = 1.0;
    for (float near = stride; near <= 3.0 * sigma; near += 2.0 * stride) {
        vec2 at = vec2(near, near + stride);
        vec2 weights = exp(-0.5 * at * at / (sigma * sigma));
        float weight = weights.x + weights.y;
        vec2 shift = axis / texels * dot(at, weights) / weight;
        sum += weight * (sample_texture(picture, uv + shift) + sample_texture(picture, uv - shift));
        total += 2.0 * weight;
    }
    return sum / total;
}
