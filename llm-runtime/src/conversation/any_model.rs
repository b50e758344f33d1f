use crate::lesson::Adapter;
use crate::model::{Info, Model, ModelError, Progress, Reply, Request, Sink};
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
    fn train<'a>(
        &'a self,
        examples: Vec<(Request, String)>,
        progress: Progress<'a>,
    ) -> BoxFuture<'a, Result<Option<Adapter>, ModelError>>;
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

    fn train<'a>(
        &'a self,
        examples: Vec<(Request, String)>,
        progress: Progress<'a>,
    ) -> BoxFuture<'a, Result<Option<Adapter>, ModelError>> {
        Box::pin(Model::train(self, examples, progress))
    }
}
