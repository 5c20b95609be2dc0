//! The extension module: the command, and one class for every defence.

use std::{ffi::OsString, panic};

use framebreak::portable::{self, Failure};
use pyo3::{exceptions, prelude::*, pybacked::PyBackedStr};

/// As a Rust program has after a panic. Python's own would be 1, which means findings.
const PANICKED: u8 = 101;

pyo3::create_exception!(
    framebreak,
    Refused,
    exceptions::PyException,
    "A guard refused a call. The text says why, and is meant for the model."
);

fn raised(failure: Failure) -> PyErr {
    match failure {
        Failure::Invalid(why) => exceptions::PyValueError::new_err(why),
        Failure::Refused(why) => Refused::new_err(why),
    }
}

#[pyclass(module = "framebreak._native")]
struct Defence(portable::Defence);

#[pymethods]
impl Defence {
    #[new]
    fn new(options: &str) -> PyResult<Self> {
        portable::Defence::new(options).map(Self).map_err(raised)
    }

    fn call(&mut self, words: Vec<PyBackedStr>) -> PyResult<String> {
        let words = Vec::from_iter(words.iter().map(|word| &**word));
        self.0.call(&words).map_err(raised)
    }
}

#[pyfunction]
fn run(own: Vec<String>, arguments: Vec<OsString>) -> u8 {
    panic::catch_unwind(|| framebreak::cli::run(own, arguments)).unwrap_or(PANICKED)
}

// A `Defence` is borrowed for a whole call, so threads have to take turns.
#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("Refused", module.py().get_type::<Refused>())?;
    module.add_class::<Defence>()?;
    module.add_function(wrap_pyfunction!(run, module)?)
}
