//! Arithmetic on blocks, written so that the compiler turns it into vector instructions.

use super::family::Activation;
use super::{BLOCK_LEN, Block};

/// Compiles an expression for each set of vector instructions, and executes the best that this CPU has.
/// The functions that it calls gain only if they are `#[inline(always)]`.
macro_rules! vectorised {
    ($work:expr) => {
        $crate::network::math::dispatch(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use vectorised;

/// The bound makes the closure an `FnOnce`. Any other kind is called through a shim, which is not inlined.
#[inline(always)]
pub fn dispatch<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// Adding this rounds a small number to an integer, and leaves that integer in the low bits.
pub const ROUND: f32 = 12_582_912.0;

/// `e^x` to six digits for `x` up to 80, and 0 below -80. The standard one takes a number at a time.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let twos = x.clamp(-80.0, 80.0) * std::f32::consts::LOG2_E;
    let whole = twos + ROUND;
    let r = (twos - (whole - ROUND)) * std::f32::consts::LN_2;
    let series = 1.0
        + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0))))));
    if x < -80.0 { 0.0 } else { f32::from_bits(series.to_bits().wrapping_add(whole.to_bits() << 23)) }
}

/// Combines the numbers of a block pairwise, which takes five vector steps.
#[inline(always)]
pub fn reduce(mut block: Block, combine: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [16, 8, 4, 2, 1] {
        for index in 0..half {
            block[index] = combine(block[index], block[index + half]);
        }
    }
    block[0]
}

/// One instruction, where `f32::max` needs three to treat NaN specially.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn dot(one: &[Block], other: &[Block]) -> f32 {
    let mut sums = [0.0; BLOCK_LEN];
    for (one, other) in one.iter().zip(other) {
        for index in 0..BLOCK_LEN {
            sums[index] += one[index] * other[index];
        }
    }
    reduce(sums, |a, b| a + b)
}

#[inline(always)]
pub fn add_scaled(sum: &mut Block, block: &Block, scale: f32) {
    for index in 0..BLOCK_LEN {
        sum[index] += block[index] * scale;
    }
}

#[inline(always)]
fn inverse_rms(input: &[Block], epsilon: f32) -> f32 {
    (dot(input, input) / (input.len() * BLOCK_LEN) as f32 + epsilon).sqrt().recip()
}

/// RMSNorm: divides by the root mean square, and multiplies by the weights.
#[inline(always)]
pub fn rms_norm(input: &[Block], norm_weights: &[Block], epsilon: f32, output: &mut [Block]) {
    let scale = inverse_rms(input, epsilon);
    let pairs = input.as_flattened().iter().zip(norm_weights.as_flattened());
    for (output, (x, weight)) in output.as_flattened_mut().iter_mut().zip(pairs) {
        *output = x * scale * weight;
    }
}

/// Turns the gradient of [`rms_norm`]'s output into that of its input.
#[inline(always)]
pub fn rms_norm_backward(input: &[Block], norm_weights: &[Block], epsilon: f32, gradient: &mut [Block]) {
    let scale = inverse_rms(input, epsilon);
    for (gradient, weight) in gradient.as_flattened_mut().iter_mut().zip(norm_weights.as_flattened()) {
        *gradient *= weight * scale;
    }
    let along_input = dot(gradient, input) * scale * scale / (input.len() * BLOCK_LEN) as f32;
    for (gradient, block) in gradient.iter_mut().zip(input) {
        add_scaled(gradient, block, -along_input);
    }
}

/// Both activations are `x` times the logistic function of `a·x + b·x³`. These are `a` and `b`.
#[inline(always)]
fn coefficients(activation: Activation) -> [f32; 2] {
    /// Twice the root of 2/π.
    const GELU_SLOPE: f32 = 1.595_769_2;
    match activation {
        Activation::Silu => [1.0, 0.0],
        Activation::Gelu => [GELU_SLOPE, GELU_SLOPE * 0.044_715],
    }
}

/// The activation of `gate`, times `up`.
#[inline(always)]
pub fn gated(activation: Activation, gate: &Block, up: &Block) -> Block {
    let [linear, cubic] = coefficients(activation);
    let mut output = [0.0; BLOCK_LEN];
    for index in 0..BLOCK_LEN {
        let x = gate[index];
        output[index] = x / (1.0 + exp(-x * (linear + cubic * x * x))) * up[index];
    }
    output
}

/// The gradients of `gate` and `up`, from that of [`gated`]'s output.
#[inline(always)]
pub fn gated_backward(activation: Activation, gate: &Block, up: &Block, gradient: &Block) -> [Block; 2] {
    let [linear, cubic] = coefficients(activation);
    let mut of_gate = [0.0; BLOCK_LEN];
    let mut of_up = [0.0; BLOCK_LEN];
    for index in 0..BLOCK_LEN {
        let x = gate[index];
        let logistic = 1.0 / (1.0 + exp(-x * (linear + cubic * x * x)));
        let slope = logistic + x * logistic * (1.0 - logistic) * (linear + 3.0 * cubic * x * x);
        of_gate[index] = gradient[index] * up[index] * slope;
        of_up[index] = gradient[index] * x * logistic;
    }
    [of_gate, of_up]
}

/// What to take from a logit to get a log-probability.
pub fn log_sum_exp(logits: &[f32]) -> f32 {
    let (blocks, rest) = logits.as_chunks::<BLOCK_LEN>();
    vectorised!({
        let mut most = [f32::NEG_INFINITY; BLOCK_LEN];
        let mut sums = [0.0; BLOCK_LEN];
        for block in blocks {
            most.iter_mut().zip(block).for_each(|(most, x)| *most = larger(*most, *x));
        }
        let most = rest.iter().copied().fold(reduce(most, larger), larger);
        for block in blocks {
            for index in 0..BLOCK_LEN {
                sums[index] += exp(block[index] - most);
            }
        }
        let sum_of_rest: f32 = rest.iter().map(|x| exp(x - most)).sum();
        most + (reduce(sums, |a, b| a + b) + sum_of_rest).ln()
    })
}

#[test]
fn gelu_is_that_of_pytorch() {
    for (x, expected) in
        [(-30.0, 0.0), (-2.0, -0.045_402), (-0.5, -0.154_286), (1.0, 0.841_192), (30.0, 30.0)]
    {
        let found = gated(Activation::Gelu, &[x; BLOCK_LEN], &[1.0; BLOCK_LEN])[0];
        assert!((found - expected).abs() < 1e-5, "{found} for {x}");
    }
}
