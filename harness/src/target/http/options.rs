/// The options of a stack given as `NAME=http://…`.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "HTTP stacks", about = None, long_about = None)]
pub struct HttpOptions {
    /// POST to this URL or path before each case, to wipe the server's workflow data
    #[arg(long, value_name = "URL", conflicts_with = "reset_command")]
    pub reset_url: Option<String>,
    /// Run this command before each case, to wipe the server's workflow data
    #[arg(long, value_name = "COMMAND")]
    pub reset_command: Option<String>,
    /// Send this header with each request. JEEFLOW_TCK_HEADERS may hold more, one a line
    #[arg(long = "header", value_name = "NAME: VALUE")]
    pub headers: Vec<String>,
    /// Judge the server on this optional rule too, such as expr.default
    #[arg(long = "claim", value_name = "RULE")]
    pub claims: Vec<String>,
}
