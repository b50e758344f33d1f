//! The rotary position embedding (RoPE).

use super::Block;
use serde::Deserialize;
use serde_json::Value;
use std::f32::consts::TAU;

/// How a config asks for it.
#[derive(Clone)]
pub struct RopeSettings {
    theta: f32,
    scaling: Scaling,
}

/// How the frequencies are lowered for a context longer than the model first learned.
#[derive(Clone)]
enum Scaling {
    Linear(f32),
    Llama3(Llama3),
}

#[derive(Clone, Deserialize)]
struct Llama3 {
    factor: f32,
    low_freq_factor: f32,
    high_freq_factor: f32,
    original_max_position_embeddings: f32,
}

impl RopeSettings {
    /// `parameters` are `rope_parameters`, or the `rope_scaling` of an older config, whose `theta` stands apart.
    /// Gives nothing for a kind of scaling that does not run here.
    pub fn read(parameters: &Value, theta: &Value) -> Result<Option<Self>, serde_json::Error> {
        const USUAL_THETA: f64 = 10_000.0;
        let scaling = match Self::kind(parameters) {
            "default" => Scaling::Linear(1.0),
            "linear" => Scaling::Linear(f32::deserialize(&parameters["factor"])?),
            "llama3" => Scaling::Llama3(Llama3::deserialize(parameters)?),
            _ => return Ok(None),
        };
        let theta = parameters["rope_theta"].as_f64().or(theta.as_f64()).unwrap_or(USUAL_THETA);
        Ok(Some(Self { theta: theta as f32, scaling }))
    }

    pub fn kind(parameters: &Value) -> &str {
        parameters["rope_type"].as_str().or(parameters["type"].as_str()).unwrap_or("default")
    }

    /// The inverse frequencies: the angle by which each pair of a head's numbers turns from one
    /// position to the next.
    pub fn frequencies(&self, head_dim: usize) -> Vec<f32> {
        let plain =
            (0..head_dim / 2).map(|pair| self.theta.powf((2 * pair) as f32 / head_dim as f32).recip());
        let scaled = plain.map(|frequency| match &self.scaling {
            Scaling::Linear(factor) => frequency / factor,
            Scaling::Llama3(rope) => {
                let turns = rope.original_max_position_embeddings * frequency / TAU;
                let kept = ((turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor))
                    .clamp(0.0, 1.0);
                frequency * (kept + (1.0 - kept) / rope.factor)
            }
        });
        scaled.collect()
    }
}

/// The rotations of one position.
pub struct Rope {
    sines: Vec<f32>,
    cosines: Vec<f32>,
}

impl Rope {
    pub fn new(frequencies: &[f32], position: usize) -> Self {
        let (sines, cosines) =
            frequencies.iter().map(|frequency| (position as f32 * frequency).sin_cos()).unzip();
        Self { sines, cosines }
    }

    /// The rotations that undo these.
    pub fn inverse(&self) -> Self {
        Self { sines: self.sines.iter().map(|sin| -sin).collect(), cosines: self.cosines.clone() }
    }

    /// Turns each pair of a number in the head's first half and its counterpart in the second.
    #[inline(always)]
    pub fn apply(&self, head: &mut [Block]) {
        let (first, second) = head.as_flattened_mut().split_at_mut(self.sines.len());
        for ((x, y), (sin, cos)) in first.iter_mut().zip(second).zip(self.sines.iter().zip(&self.cosines)) {
            (*x, *y) = (*x * cos - *y * sin, *y * cos + *x * sin);
        }
    }
}
