//! Lets plain cargo link the module on macOS, as the tests' build needs.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
