//! The socket's file.

use std::{
    fs,
    os::unix::{fs::MetadataExt, net::UnixListener},
};

use flexmesh_emulator::server::{ListenError, listen};
use tempfile::TempDir;

#[test]
fn socket_is_private_cannot_be_taken_over_and_is_removed() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("card.sock");
    let listening = listen(&path).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().mode() & 0o777, 0o600);
    // More often than the backlog holds.
    (0..40).for_each(|_| assert!(matches!(listen(&path), Err(ListenError::Live))));
    drop(listening);
    assert!(!path.exists());
}

#[test]
fn stale_socket_is_replaced_but_no_other_file_is() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("card.sock");
    drop(UnixListener::bind(&path).unwrap());
    let listening = listen(&path).unwrap();
    fs::remove_file(&path).unwrap();
    fs::write(&path, "notes").unwrap();
    assert!(matches!(listen(&path), Err(ListenError::NotASocket)));
    drop(listening);
    assert_eq!(fs::read(&path).unwrap(), b"notes");
}
