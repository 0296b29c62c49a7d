//! Stopping when asked to, whatever a stack is doing.

use std::time::Duration;

use crate::{Error, Result};

const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(2);

/// Runs `work` on a runtime of its own, and then leaves behind any thread that a stack still blocks.
pub(crate) fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Runtime::new()
        .map_err(|cause| Error::Breakdown(format!("cannot start a runtime: {cause}")))?;
    let ended = runtime.block_on(work);
    runtime.shutdown_timeout(SHUTDOWN_PATIENCE);
    ended
}

/// Ends when the user or the CI runner asks the process to stop.
pub(crate) async fn interrupt() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        if let (Ok(mut terminate), Ok(mut hangup)) =
            (signal(SignalKind::terminate()), signal(SignalKind::hangup()))
        {
            return tokio::select! {
                Ok(()) = tokio::signal::ctrl_c() => (),
                _ = terminate.recv() => (),
                _ = hangup.recv() => (),
            };
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
