//! Test vectors.

use serde::Deserialize;

use crate::{Cipher, PacketNonce};

/// The inputs of one seal and what it must give. In a file, all but the name are hex strings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KnownAnswer {
    /// What its source calls it.
    pub name: String,
    /// The key, which is no secret.
    pub key: Vec<u8>,
    /// The nonce.
    pub nonce: Vec<u8>,
    /// The associated data.
    pub ad: Vec<u8>,
    /// The message before sealing.
    pub plaintext: Vec<u8>,
    /// The message after sealing.
    pub ciphertext: Vec<u8>,
    /// The tag.
    pub tag: Vec<u8>,
}

/// Test vectors from one source: the content of a vector file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KnownAnswers {
    /// Who published them; empty if the file does not say.
    pub source: String,
    /// The vectors.
    pub vectors: Vec<KnownAnswer>,
}

impl KnownAnswers {
    /// Reads the vectors of `cipher` from the text of a file, leaving out those whose `algorithm`
    /// names another.
    ///
    /// A vector has the fields of a [`KnownAnswer`], or those of a 3GPP test set: `name`, `key`,
    /// `count` in hex, the numbers `bearer`, `direction` and `length_bits`, and then `plaintext` and
    /// `ciphertext`, or `message` and `mac`.
    pub fn from_json(text: &str, cipher: Cipher) -> Result<Self, serde_json::Error> {
        let File { source, vectors } = serde_json::from_str(text)?;
        let is_wanted = |entry: &Entry| {
            entry.algorithm.as_ref().is_none_or(|algorithm| algorithm.parse() == Ok(cipher))
        };
        let vectors = vectors.into_iter().filter(is_wanted).map(|entry| entry.answer).collect();
        Ok(Self { source, vectors })
    }
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    source: String,
    vectors: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(try_from = "Fields")]
struct Entry {
    algorithm: Option<String>,
    answer: KnownAnswer,
}

#[derive(Clone, Deserialize)]
struct Hex(#[serde(with = "hex")] Vec<u8>);

#[derive(Deserialize)]
struct Fields {
    algorithm: Option<String>,
    name: String,
    key: Hex,
    nonce: Option<Hex>,
    ad: Option<Hex>,
    plaintext: Option<Hex>,
    ciphertext: Option<Hex>,
    tag: Option<Hex>,
    count: Option<Hex>,
    bearer: Option<u8>,
    direction: Option<u8>,
    length_bits: Option<u64>,
    message: Option<Hex>,
    mac: Option<Hex>,
}

impl TryFrom<Fields> for Entry {
    type Error = String;

    fn try_from(mut fields: Fields) -> Result<Self, String> {
        if let Some(Hex(count)) = fields.count.take() {
            fields.translate_test_set(&count)?;
        }
        let answer = KnownAnswer {
            name: fields.name,
            key: fields.key.0,
            nonce: required(fields.nonce, "nonce")?.0,
            ad: required(fields.ad, "ad")?.0,
            plaintext: required(fields.plaintext, "plaintext")?.0,
            ciphertext: required(fields.ciphertext, "ciphertext")?.0,
            tag: required(fields.tag, "tag")?.0,
        };
        Ok(Self { algorithm: fields.algorithm, answer })
    }
}

impl Fields {
    fn translate_test_set(&mut self, count: &[u8]) -> Result<(), String> {
        let count = u32::from_be_bytes(count.try_into().map_err(|_| "`count` is not 4 bytes")?);
        let (bearer, bits) =
            (required(self.bearer, "bearer")?, required(self.length_bits, "length_bits")?);
        let direction @ 0..=1 = required(self.direction, "direction")? else {
            return Err("`direction` is neither 0 nor 1".into());
        };
        let nonce =
            PacketNonce::new(count, bearer, direction == 1, bits).ok_or("`bearer` is over 31")?;
        (self.nonce, self.ad) = (Some(Hex(nonce.to_bytes().into())), Some(Hex(Vec::new())));
        self.tag = Some(Hex(Vec::new()));
        if let Some(message) = self.message.take() {
            (self.plaintext, self.ciphertext) = (Some(message.clone()), Some(message));
            self.tag = Some(required(self.mac.take(), "mac")?);
        }
        if required(self.plaintext.as_ref(), "plaintext")?.0.len() as u64 != bits.div_ceil(8) {
            return Err("`length_bits` does not end in the last byte of the data".into());
        }
        Ok(())
    }
}

fn required<T>(field: Option<T>, name: &str) -> Result<T, String> {
    field.ok_or_else(|| format!("missing field `{name}`"))
}
