//! A child process and its descendants, which end when it is dropped.

use std::{
    collections::VecDeque,
    io::{self, Read},
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio},
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
    time::Duration,
};

const TAIL_BYTES: usize = 4096;
/// How long a process that is ending by itself may take.
const GRACE: Duration = Duration::from_secs(1);

pub(crate) struct Process {
    child: Child,
    status: Option<ExitStatus>,
    tail: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects when stderr closes, which is how a process is seen to end without reaping it.
    stderr_open: mpsc::Receiver<()>,
}

impl Process {
    /// Starts `command` as the leader of a new process group.
    pub fn spawn(command: &mut Command) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (open, stderr_open) = mpsc::channel();
        let mut process =
            Self { child: command.spawn()?, status: None, tail: Arc::default(), stderr_open };
        let Child { stdin, stdout, stderr, .. } = &mut process.child;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (stdin.take(), stdout.take(), stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let tail = Arc::clone(&process.tail);
        thread::Builder::new().spawn(move || {
            keep_tail(stderr, &tail);
            drop(open);
        })?;
        Ok((process, stdin, stdout))
    }

    /// The end of what it has written to stderr.
    pub fn stderr_tail(&self) -> String {
        let mut tail = self.tail.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(tail.make_contiguous()).trim().to_owned()
    }

    /// Gives it a moment to end by itself.
    pub fn await_exit(&self) {
        let _ = self.stderr_open.recv_timeout(GRACE);
    }

    /// Kills the group and reaps its leader. Once reaped, the leader's id may be another's, so this acts once.
    pub fn stop(&mut self) -> Option<ExitStatus> {
        if self.status.is_none() {
            #[cfg(unix)]
            let _ = nix::sys::signal::killpg(
                nix::unistd::Pid::from_raw(self.child.id().cast_signed()),
                nix::sys::signal::SIGKILL,
            );
            let _ = self.child.kill();
            self.status = self.child.wait().ok();
            self.await_exit();
        }
        self.status
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}

fn keep_tail(mut stderr: ChildStderr, tail: &Mutex<VecDeque<u8>>) {
    let mut chunk = [0; TAIL_BYTES];
    while let Ok(length @ 1..) = stderr.read(&mut chunk) {
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        tail.extend(&chunk[..length]);
        let excess = tail.len().saturating_sub(TAIL_BYTES);
        tail.drain(..excess);
    }
}
