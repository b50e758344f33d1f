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
pub(super) use vectorised;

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

/// RMSNorm: divides by the root mean square, and multiplies by the weights.
#[inline(always)]
pub fn rms_norm(input: &[Block], norm_weights: &[Block], epsilon: f32, output: &mut [Block]) {
    let mut squares = [0.0; BLOCK_LEN];
    for block in input {
        squares.iter_mut().zip(block).for_each(|(sum, x)| *sum += x * x);
    }
    let mean_square = reduce(squares, |a, b| a + b) / (input.len() * BLOCK_LEN) as f32;
    let scale = (mean_square + epsilon).sqrt().recip();
    let pairs = input.as_flattened().iter().zip(norm_weights.as_flattened());
    for (output, (x, weight)) in output.as_flattened_mut().iter_mut().zip(pairs) {
        *output = x * scale * weight;
    }
}

/// The activation of `gate`, times `up`. Both activations are `x` times the logistic function of something.
#[inline(always)]
pub fn gated(activation: Activation, gate: &Block, up: &Block) -> Block {
    /// Twice the root of 2/π.
    const GELU_SLOPE: f32 = 1.595_769_2;
    let steepened = match activation {
        Activation::Silu => *gate,
        Activation::Gelu => gate.map(|x| GELU_SLOPE * (x + 0.044_715 * x * x * x)),
    };
    let mut output = [0.0; BLOCK_LEN];
    for index in 0..BLOCK_LEN {
        output[index] = gate[index] / (1.0 + exp(-steepened[index])) * up[index];
    }
    output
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
