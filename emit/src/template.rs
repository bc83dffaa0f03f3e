//! Fills in the templates that hold fixed code.

use minijinja::{Environment, UndefinedBehavior, Value};

/// Renders a minijinja template for a file of this name. Values are escaped if the name ends in `.html`.
///
/// # Panics
/// If the template is faulty, or reads a value that is not given.
pub fn render(name: &str, template: &str, values: &Value) -> String {
    let mut environment = Environment::new();
    environment.set_keep_trailing_newline(true);
    environment.set_trim_blocks(true);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    let text = environment.render_named_str(name, template, values);
    text.unwrap_or_else(|fault| panic!("the template for {name}: {fault}"))
}
