//! The models whose every byte is fixed.

use super::{CONFIG, TEMPLATE, TOKENIZER, TOKENIZER_CONFIG, WEIGHTS};

/// The repository of the default model.
pub const DEFAULT: &str = "ibm-granite/granite-4.0-350m";

pub struct Pin {
    repository: &'static str,
    pub commit: &'static str,
    /// Each file that is needed, and its SHA-256.
    files: &'static [(&'static str, &'static str)],
}

const SMOL_TOKENIZER: (&str, &str) =
    (TOKENIZER, "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c");
const SMOL_TOKENIZER_CONFIG: (&str, &str) =
    (TOKENIZER_CONFIG, "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df");

const PINS: &[Pin] = &[
    Pin {
        repository: DEFAULT,
        commit: "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2",
        files: &[
            (CONFIG, "089690e22b9eafadcdd385afa5b6f3ea2446674ff5398c71df23be059d7c795d"),
            (TOKENIZER, "e2bad66439538cb4d5a7580680932432ed9ece9d3b8577e675512bdf11599253"),
            (TOKENIZER_CONFIG, "a5ec5daab12ba090a90f3dd169c8f9c275557013a87b9c1258dc7cb497a35c86"),
            (TEMPLATE, "9524df67b77a7b25a2dfee898f75b316a157eb9d855b51e32aeac79d7c8a83ce"),
            (WEIGHTS, "21bc1ccaf0eb6a8a503addd93cb7422df71129de0a641a5525e4a665813b6dfc"),
        ],
    },
    Pin {
        repository: "HuggingFaceTB/SmolLM2-360M-Instruct",
        commit: "a10cc1512eabd3dde888204e902eca88bddb4951",
        files: &[
            (CONFIG, "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee"),
            SMOL_TOKENIZER,
            SMOL_TOKENIZER_CONFIG,
            (WEIGHTS, "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e"),
        ],
    },
    Pin {
        repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
        commit: "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        files: &[
            (CONFIG, "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"),
            SMOL_TOKENIZER,
            SMOL_TOKENIZER_CONFIG,
            (WEIGHTS, "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"),
        ],
    },
];

impl Pin {
    pub fn find(repository: &str, revision: Option<&str>) -> Option<&'static Self> {
        PINS.iter().find(|pin| {
            pin.repository == repository && revision.is_none_or(|revision| revision == pin.commit)
        })
    }

    pub fn checksum(&self, file: &str) -> Option<&'static str> {
        self.files.iter().find(|(name, _)| *name == file).map(|(_, checksum)| *checksum)
    }
}
