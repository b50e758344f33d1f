//! Models, and the providers that serve them.
