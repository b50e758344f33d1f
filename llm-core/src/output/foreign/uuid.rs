crate::output::std_types::parsed!(uuid::Uuid, Some("uuid"));
