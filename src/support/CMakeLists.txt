wavelane_component(support fmt::fmt)
