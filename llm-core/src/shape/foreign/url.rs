crate::shape::std_types::parsed!(url::Url, Some("uri"));
