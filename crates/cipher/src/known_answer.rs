//! Test vectors.

use serde::Deserialize;

/// The inputs of one seal and what it must give. In a file, all but the name are hex strings.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct KnownAnswer {
    /// What its source calls it.
    pub name: String,
    /// The key, which is no secret.
    #[serde(with = "hex")]
    pub key: Vec<u8>,
    /// The nonce.
    #[serde(with = "hex")]
    pub nonce: Vec<u8>,
    /// The associated data.
    #[serde(with = "hex")]
    pub ad: Vec<u8>,
    /// The message before sealing.
    #[serde(with = "hex")]
    pub plaintext: Vec<u8>,
    /// The message after sealing.
    #[serde(with = "hex")]
    pub ciphertext: Vec<u8>,
    /// The tag.
    #[serde(with = "hex")]
    pub tag: Vec<u8>,
}

/// Test vectors from one source: the content of a vector file.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct KnownAnswers {
    /// Who published them; empty if the file does not say.
    #[serde(default)]
    pub source: String,
    /// The vectors.
    pub vectors: Vec<KnownAnswer>,
}
