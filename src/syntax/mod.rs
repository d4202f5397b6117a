//! TPTP syntax, as `grammar/tptp.bnf` states it. Time is linear, and no input nests calls.
//!
//! | Input | Read by |
//! |---|---|
//! | A byte slice | [`Reader`] |
//! | Chunks from a socket or a log | [`Stream`], which never opens a file |
//! | A file and its includes | [`read_file`], or [`check_file`] to count and find errors only |
//!
//! Each yields [`Event`]s and [`Error`]s, and goes on after an error. A [`Statement`] gives its name,
//! role and [`Origin`], and a [`ClauseBuilder`] puts its clause into a [`Bank`](crate::logic::Bank).
//! A clause is a `cnf` or `tcf` statement, or a `fof` or `tff` one that is a universally quantified
//! disjunction of literals, whatever its role.
//!
//! ```
//! use termspace::logic::{Bank, show_clause};
//! use termspace::syntax::{ClauseBuilder, Event, Stream};
//!
//! let (mut stream, mut builder, mut bank) = (Stream::default(), ClauseBuilder::default(), Bank::default());
//! let mut answers = Vec::new();
//! for chunk in ["fof(a, axiom, ![Y]: (~'p'(Y) | $fal", "se)). fof(b, axiom, p & q)."] {
//!     stream.feed(chunk.as_bytes());
//!     while let Some(event) = stream.read() {
//!         if let Event::Statement(statement) = event? {
//!             answers.push(match builder.build(&statement, &mut bank) {
//!                 Ok(clause) => show_clause(&bank, clause).to_string(),
//!                 Err(error) => error.to_string(),
//!             });
//!         }
//!     }
//! }
//! assert_eq!(answers, ["~p(X0)", "1:42: b is not a first-order clause"]);
//! # Ok::<(), termspace::syntax::Error>(())
//! ```

mod build;
mod error;
mod file;
mod first_order;
mod names;
mod origin;
mod outline;
mod reader;
mod rule;
mod scan;
mod statement;
mod token;
mod typed;

pub use build::ClauseBuilder;
pub(crate) use error::excerpt;
pub use error::{Error, Position};
pub use file::{check_file, read_file};
pub(crate) use file::{contents, has_bare_return, read_text};
pub use origin::Origin;
pub(crate) use origin::extent;
pub use reader::{Reader, STREAM_LIMIT, Stream};
pub use statement::{Event, Include, Statement};
pub use token::canonical;
