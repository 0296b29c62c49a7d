use std::process::ExitCode;

use tokio::io::{BufReader, stdin, stdout};

use crate::{Result, protocol::serve};

pub(super) async fn main() -> Result<ExitCode> {
    serve(BufReader::new(stdin()), stdout()).await?;
    Ok(ExitCode::SUCCESS)
}
