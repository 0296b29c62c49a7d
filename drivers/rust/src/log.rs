//! Reads what the worker has printed.

use std::{
    fs::File,
    io,
    os::{fd::AsFd, unix::fs::FileExt},
};

/// A reading position in the file behind the worker's stdout and stderr.
pub struct Log {
    file: File,
    position: u64,
}

impl Log {
    pub fn new(file: File) -> Self {
        Self { file, position: 0 }
    }

    /// In the worker: what it prints from now on.
    pub fn from_now() -> io::Result<Self> {
        let file = File::from(io::stderr().as_fd().try_clone_to_owned()?);
        Ok(Self { position: file.metadata()?.len(), file })
    }

    /// What was printed since the last call.
    pub fn read_new(&mut self) -> io::Result<String> {
        let end = self.file.metadata()?.len();
        let mut bytes = vec![0; end.saturating_sub(self.position) as usize];
        self.file.read_exact_at(&mut bytes, self.position)?;
        self.position = end;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
