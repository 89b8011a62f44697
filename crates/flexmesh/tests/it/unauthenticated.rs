use flexmesh::{Cipher, Error, Order, Picos, Purpose, Runtime, SetupError};

use crate::ciphers;

#[tokio::test]
async fn known_answers_hold_both_ways() {
    let runtime = Runtime::new().unwrap();
    for cipher in ciphers(Purpose::Unauthenticated) {
        for answer in cipher.known_answers().vectors {
            let key = runtime.unauthenticated_key(cipher, &answer.key).unwrap();
            let encrypted = key.encrypt(&answer.nonce, runtime.buffer(&answer.plaintext)).await;
            assert_eq!(encrypted.as_deref(), Ok(&answer.ciphertext[..]), "{}", answer.name);
            let decrypted = key.decrypt(&answer.nonce, encrypted.unwrap()).await;
            assert_eq!(decrypted.as_deref(), Ok(&answer.plaintext[..]), "{}", answer.name);
        }
    }
}

#[test]
fn partial_block_or_wrong_iv_fails_that_request_alone() {
    let runtime = Runtime::builder().inline_limit(Picos(0)).build().unwrap();
    for cipher in ciphers(Purpose::Unauthenticated) {
        let key = runtime.unauthenticated_key(cipher, &[1; 16]).unwrap();
        let (iv, message) = (vec![2; cipher.nonce_len()], |len| runtime.buffer(&vec![3; len]));
        let mut burst = vec![
            key.encrypt_request(&iv, message(17)),
            key.encrypt_request(&iv, message(32)),
            key.decrypt_request(&iv, message(15)),
            key.decrypt_request(&iv, message(0)),
            key.encrypt_request(&[2; 12], message(16)),
        ];
        let mut done = Vec::new();
        runtime.queue(8, Order::PerFlow).serve_blocking(&mut burst, &mut done);
        let lens =
            Vec::from_iter(done.into_iter().map(|done| done.result.map(|bytes| bytes.len())));
        let partial = Err(Error::PartialBlock);
        assert_eq!(lens, [partial, Ok(32), partial, Ok(0), Err(Error::NonceLength)], "{cipher}");
    }
}

#[test]
fn key_of_another_cipher_or_length_is_refused() {
    let runtime = Runtime::new().unwrap();
    let error = |cipher, len| runtime.unauthenticated_key(cipher, &vec![0; len]).unwrap_err();
    assert!(matches!(error(Cipher::Aes128Gcm, 16), SetupError::WrongPurpose { .. }));
    assert_eq!(
        error(Cipher::AesEcb, 8).to_string(),
        "aes-ecb takes a key of 16, 24 or 32 bytes, not 8"
    );
}
