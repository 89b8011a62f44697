//! Published test vectors.

use flexmesh_cipher::Cipher;
use strum::VariantArray;

use crate::support::assert_answers;

#[test]
fn every_cipher_gives_its_known_answers() {
    for &cipher in Cipher::VARIANTS {
        assert_answers(cipher, &cipher.known_answers().vectors);
    }
}
