// The denoiser, one dispatch to a layer. `denoiser.rs` and `chain.rs` are its twin on the CPU.
//
// Activations are stored by channel, four points to a vector, so neighbouring invocations read neighbouring memory.
// Sums stay in registers through the gate, shift and leaky ReLU, and in the last layer through the reverse step.
// Every entry point takes 128 points to a workgroup, and stays within WebGPU's default limits.

// These are set for each layer: INPUTS, OUTPUTS, SLOPE, and where its gates and shifts start in a modulation
// (FIRST_GATE, FIRST_SHIFT), which is MODULATION long. All but INPUTS and SLOPE count vectors of four.

struct Step {
    of_point: f32,
    of_output: f32,
    of_noise: f32,
    index: u32,
    // Where this step's noise starts.
    first_noise: u32,
    // Points in the batch and in one cloud, by fours. Both are multiples of 32.
    quads: u32,
    cloud_quads: u32,
}

@group(0) @binding(0) var<uniform> step: Step;
// A row for each input, then the bias.
@group(0) @binding(1) var<storage> weights: array<vec4f>;
@group(0) @binding(2) var<storage> inputs: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> outputs: array<vec4f>;
@group(0) @binding(4) var<storage> of_time: array<vec4f>;
// For each cloud, its part of the modulation and then its cup's centre.
@group(0) @binding(5) var<storage> of_latent: array<vec4f>;
@group(0) @binding(6) var<storage> noise: array<vec4f>;

// The twin of `inputs.rs`.
@compute @workgroup_size(32)
fn polar(@builtin(global_invocation_id) id: vec3u) {
    let quad = id.x;
    for (var axis = 0u; axis < 3; axis++) {
        outputs[axis * step.quads + quad] = inputs[axis * step.quads + quad];
    }
    let cup_centre = of_latent[quad / step.cloud_quads * (MODULATION + 1) + MODULATION];
    let cupness = saturate(0.5 + inputs[2 * step.quads + quad]);
    let down = inputs[quad] - cupness * cup_centre.x;
    let across = inputs[step.quads + quad] - cupness * cup_centre.y;
    let radius = sqrt(down * down + across * across + 0.003);
    outputs[3 * step.quads + quad] = radius;
    let turn = mat2x4f(down / radius, across / radius);
    var wave = turn;
    for (var channel = 4u; channel < 4 * OUTPUTS; channel += 2) {
        outputs[channel * step.quads + quad] = wave[0];
        outputs[(channel + 1) * step.quads + quad] = wave[1];
        wave = mat2x4f(wave[0] * turn[0] - wave[1] * turn[1], wave[0] * turn[1] + wave[1] * turn[0]);
    }
}

// Column c holds four points' values in channel c.
fn add_outer(values: mat4x4f, points: vec4f, w: vec4f) -> mat4x4f {
    return mat4x4f(
        fma(points, w.xxxx, values[0]),
        fma(points, w.yyyy, values[1]),
        fma(points, w.zzzz, values[2]),
        fma(points, w.wwww, values[3]),
    );
}

// For four channels: what multiplies their sums, and what is then added.
fn modulation(quad: u32, channels: u32) -> mat2x4f {
    let time = step.index * MODULATION + channels;
    let latent = quad / step.cloud_quads * (MODULATION + 1) + channels;
    let opening = clamp(of_time[time + FIRST_GATE] + of_latent[latent + FIRST_GATE], vec4f(-60), vec4f(60));
    let gate = 1 / (1 + exp(-opening));
    let shift = of_time[time + FIRST_SHIFT] + of_latent[latent + FIRST_SHIFT];
    return mat2x4f(gate, fma(weights[INPUTS * OUTPUTS + channels], gate, shift));
}

fn modulated(values: vec4f, gate: f32, shift: f32) -> vec4f {
    let value = fma(values, vec4f(gate), vec4f(shift));
    return max(value, SLOPE * value);
}

fn store(quad: u32, channels: u32, values: mat4x4f, m: mat2x4f) {
    let at = 4 * channels * step.quads + quad;
    outputs[at] = modulated(values[0], m[0].x, m[1].x);
    outputs[at + step.quads] = modulated(values[1], m[0].y, m[1].y);
    outputs[at + 2 * step.quads] = modulated(values[2], m[0].z, m[1].z);
    outputs[at + 3 * step.quads] = modulated(values[3], m[0].w, m[1].w);
}

// A workgroup takes 128 points through 64 channels, 8 inputs at a time. Each invocation holds 8 x 8 of the sums.
var<workgroup> tile_inputs: array<vec4f, 8 * 32>;
var<workgroup> tile_weights: array<vec4f, 8 * 16>;
var<private> sums: array<mat4x4f, 4>;

fn accumulate(local: vec2u, input: u32) {
    let a = tile_inputs[32 * input + local.x];
    let b = tile_inputs[32 * input + local.x + 16];
    let w0 = tile_weights[16 * input + 2 * local.y];
    let w1 = tile_weights[16 * input + 2 * local.y + 1];
    sums[0] = add_outer(sums[0], a, w0);
    sums[1] = add_outer(sums[1], b, w0);
    sums[2] = add_outer(sums[2], a, w1);
    sums[3] = add_outer(sums[3], b, w1);
}

// An invocation's share of a tile: two quads of one input, and four of its weights. Past the last input it adds zero.
fn fetch(input: u32, quad: u32, channels: u32) -> mat3x4f {
    let row = min(input, INPUTS - 1);
    var w = weights[row * OUTPUTS + min(channels, OUTPUTS - 1)];
    if INPUTS % 8 != 0 && input >= INPUTS {
        w = vec4f();
    }
    return mat3x4f(inputs[row * step.quads + quad], inputs[row * step.quads + quad + 16], w);
}

@compute @workgroup_size(16, 8)
fn hidden(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) id: vec3u) {
    let local = id.xy;
    let quad = 32 * tile.x + local.x;
    var share = fetch(local.y, quad, 16 * tile.y + local.x);
    for (var first = 0u; first < INPUTS; first += 8) {
        workgroupBarrier();
        tile_inputs[32 * local.y + local.x] = share[0];
        tile_inputs[32 * local.y + local.x + 16] = share[1];
        tile_weights[16 * local.y + local.x] = share[2];
        workgroupBarrier();
        // The next tile loads while this one is multiplied. Shader compilers leave loops rolled, hence the list.
        share = fetch(first + 8 + local.y, quad, 16 * tile.y + local.x);
        accumulate(local, 0);
        accumulate(local, 1);
        accumulate(local, 2);
        accumulate(local, 3);
        accumulate(local, 4);
        accumulate(local, 5);
        accumulate(local, 6);
        accumulate(local, 7);
    }
    let channels = 16 * tile.y + 2 * local.y;
    if channels < OUTPUTS {
        let m0 = modulation(quad, channels);
        store(quad, channels, sums[0], m0);
        store(quad + 16, channels, sums[1], m0);
        let m1 = modulation(quad, channels + 1);
        store(quad, channels + 1, sums[2], m1);
        store(quad + 16, channels + 1, sums[3], m1);
    }
}

var<workgroup> partial_sums: array<mat3x4f, 8 * 32>;

// Here `outputs` is the clouds themselves, which take the reverse step in place. With only three channels to share
// out, eight invocations divide each quad's inputs instead.
@compute @workgroup_size(32, 8)
fn last(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    let quad = id.x;
    for (var input = id.y; input < INPUTS; input += 8) {
        sums[0] = add_outer(sums[0], inputs[input * step.quads + quad], weights[input]);
    }
    partial_sums[index] = mat3x4f(sums[0][0], sums[0][1], sums[0][2]);
    workgroupBarrier();
    let axis = id.y;
    if axis < 3 {
        var total = vec4f();
        for (var part = 0u; part < 8; part++) {
            total += partial_sums[32 * part + index % 32][axis];
        }
        let m = modulation(quad, 0);
        let at = axis * step.quads + quad;
        let output = modulated(total, m[0][axis], m[1][axis]);
        outputs[at] = step.of_point * outputs[at] + step.of_output * output + step.of_noise * noise[step.first_noise + at];
    }
}
