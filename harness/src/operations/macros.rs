/// Declares operations: a struct of arguments for each, and a list that describes them all.
macro_rules! operations {
    ($list:ident { $(
        $(#[doc = $about:literal])+
        $name:literal $args:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* } -> $output:ty;
    )* }) => {
        $(
            #[derive(Serialize, Deserialize, JsonSchema)]
            #[serde(deny_unknown_fields, rename_all = "camelCase")]
            #[schemars(inline)]
            pub(crate) struct $args { $($(#[$attribute])* pub $field: $type),* }

            impl Declared for $args {
                const NAME: &str = $name;
            }
        )*

        pub(crate) const $list: &[Operation] = &[$(Operation::declare::<$args, $output>($name, concat!($($about),+))),*];
    };
}

/// Declares one operation for each method of a repository trait.
///
/// `method[Record]` takes one record as its whole arguments; `argument: Type as Wire` travels as `Wire`.
/// Besides the list, this gives a function that makes an operation a method call, and a proxy that does
/// the reverse. `defaulted_by` names a second proxy, which leaves the methods after it to the trait.
macro_rules! repository_operations {
    ($trait:ident, $list:ident, $dispatch:ident, $also_in_proxy:tt $methods:tt) => {
        repository_dispatch!($trait, $list, $dispatch, $methods);
        repository_proxy!($trait, Proxy, $also_in_proxy $methods);
    };
    (
        $trait:ident, $list:ident, $dispatch:ident, $also_in_proxy:tt { $($methods:tt)* }
        defaulted_by $proxy:ident { $($defaulted:tt)* }
    ) => {
        repository_operations!($trait, $list, $dispatch, $also_in_proxy { $($methods)* $($defaulted)* });
        repository_proxy!($trait, $proxy, $also_in_proxy { $($methods)* });
    };
}

macro_rules! repository_dispatch {
    ($trait:ident, $list:ident, $dispatch:ident, { $(
        $(#[doc = $about:literal])+
        $name:literal $method:ident $([$record:ty])? $(($($argument:ident: $type:ty $(as $wire:ty)?),*))? -> $output:ty;
    )* }) => {
        $(mod $method {
            #[allow(unused_imports, reason = "a method without arguments names no type")]
            use super::*;

            $(pub(super) type Args = $record;)?
            $(
                #[derive(Default, Serialize, Deserialize, JsonSchema)]
                #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
                #[schemars(inline)]
                pub(super) struct Args { $(pub $argument: first_type!($($wire,)? $type)),* }
            )?
        })*

        pub(crate) const $list: &[Operation] =
            &[$(Operation::declare::<$method::Args, $output>($name, concat!($($about),+))),*];

        /// The method call that `operation` stands for, if it is one of this trait's.
        pub(crate) fn $dispatch<'a>(
            repository: &'a dyn $trait,
            operation: &str,
            args: &'a Value,
        ) -> Option<BoxFuture<'a, Result<Value>>> {
            match operation {
                $($name => Some(Box::pin(async move {
                    let _args = $method::Args::deserialize(args).map_err(Error::internal)?;
                    let call = repository.$method($(&_args as &$record)? $($(Lend::<$type>::lend(&_args.$argument)),*)?);
                    serde_json::to_value(call.await?).map_err(Error::internal)
                })),)*
                _ => None,
            }
        }
    };
}

macro_rules! repository_proxy {
    ($trait:ident, $proxy:ident, { $($also_in_proxy:tt)* } { $(
        $(#[doc = $about:literal])+
        $name:literal $method:ident $([$record:ty])? $(($($argument:ident: $type:ty $(as $wire:ty)?),*))? -> $output:ty;
    )* }) => {
        #[async_trait]
        impl<C: Channel> $trait for $proxy<C> {
            $($also_in_proxy)*

            $(async fn $method(&self $(, record: &$record)? $($(, $argument: $type)*)?) -> Result<$output> {
                let args = $(json!(record as &$record))? $(named_arguments(&[$((stringify!($argument), json!($argument))),*]))?;
                serde_json::from_value(self.0.send($name, args).await?).map_err(Error::internal)
            })*
        }
    };
}

macro_rules! first_type {
    ($first:ty $(, $rest:ty)?) => {
        $first
    };
}
