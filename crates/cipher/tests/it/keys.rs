//! Ciphers' names and lengths, and their keys.

use flexmesh_cipher::{
    Cipher, Key, MAX_KEY_LEN, MAX_NONCE_LEN, MAX_TAG_LEN, RoccaS, aead::KeyInit,
};
use strum::{VariantArray, VariantNames};

#[test]
fn ciphers_parse_from_their_names_in_any_case() {
    for name in <Cipher as VariantNames>::VARIANTS {
        assert_eq!(name.parse::<Cipher>().unwrap().to_string(), *name);
    }
    for &cipher in <Cipher as VariantArray>::VARIANTS {
        assert_eq!(cipher.to_string().to_uppercase().parse(), Ok(cipher));
    }
    assert_eq!("aes-gcm".parse(), Ok(Cipher::Aes256Gcm));
    assert!("rocca".parse::<Cipher>().is_err());
}

#[test]
fn maximum_lengths_cover_every_cipher() {
    for cipher in <Cipher as VariantArray>::VARIANTS {
        assert!(cipher.key_lens().iter().all(|&len| len <= MAX_KEY_LEN), "{cipher}");
        assert!(cipher.nonce_len() <= MAX_NONCE_LEN, "{cipher}");
        assert!(cipher.tag_len() <= MAX_TAG_LEN, "{cipher}");
    }
}

#[test]
fn key_of_the_wrong_length_is_an_error_that_names_the_right_one() {
    let error = Key::new(Cipher::Aes128Gcm, &[0; 32]).unwrap_err();
    assert_eq!(error.to_string(), "aes-128-gcm takes a key of 16 bytes, not 32");
}

#[test]
fn debug_output_does_not_depend_on_the_key() {
    let shown = |byte| {
        let key = [byte; 32];
        format!("{:?} {:?}", Key::new(Cipher::RoccaS, &key), RoccaS::new(&key.into()))
    };
    assert_eq!(shown(1), shown(2));
}
