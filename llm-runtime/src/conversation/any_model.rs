use crate::model::{Info, Model, ModelError, Reply, Request, Sink};
use futures_util::future::BoxFuture;

/// [`Model`] as a trait object.
pub trait AnyModel: Send + Sync {
    fn info(&self) -> &Info;
    #[cfg(feature = "cache")]
    fn identity(&self) -> String;
    fn complete<'a>(
        &'a self,
        request: &'a Request,
        sink: Option<Sink<'a>>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>>;
}

impl<M: Model> AnyModel for M {
    fn info(&self) -> &Info {
        Model::info(self)
    }

    #[cfg(feature = "cache")]
    fn identity(&self) -> String {
        Model::identity(self)
    }

    fn complete<'a>(
        &'a self,
        request: &'a Request,
        sink: Option<Sink<'a>>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(Model::complete(self, request, sink))
    }
}
