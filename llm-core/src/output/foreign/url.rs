crate::output::std_types::parsed!(url::Url, Some("uri"));
