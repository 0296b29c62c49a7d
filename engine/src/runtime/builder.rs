/// Wires an [`Engine`](super::Engine).
pub struct EngineBuilder {}
