//! What Codex says about itself and its models.

use godex::codex::{MINIMUM_VERSION, SignIn};
use godex::settings::Effort;
use semver::Version;

use crate::rig::{Rig, Transport, counting};

on_both_transports!(
    the_status_comes_from_codex,
    the_catalog_comes_from_codex,
    only_fast_mode_skips_the_users_model_and_instructions,
    the_users_tier_is_never_used,
);

async fn the_status_comes_from_codex(transport: Transport) {
    let status = Rig::new(transport, counting).status().await;
    assert_eq!(status.sign_in, SignIn::ChatGpt);
    assert_eq!(status.provider, None);
    assert_eq!(status.not_warm, None);
    assert!(status.version.parse::<Version>().unwrap() >= MINIMUM_VERSION);
}

async fn the_catalog_comes_from_codex(transport: Transport) {
    let catalog = Rig::new(transport, counting).catalog().await;
    assert!(!catalog.open);
    assert!(!catalog.models.is_empty());
    for model in &catalog.models {
        assert!(model.efforts.contains(&Effort::Low), "{model:?}");
    }
}

async fn only_fast_mode_skips_the_users_model_and_instructions(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let catalog = rig.catalog().await;
    let preferred = &catalog.models[0].id;
    let configured = &catalog.models.last().unwrap().id;
    let config = format!("model = '{configured}'\ndeveloper_instructions = 'Rhyme.'");
    rig.write_home("config.toml", &config);
    for (fast_mode, model) in [(true, preferred), (false, configured)] {
        rig.launch.fast_mode = fast_mode;
        rig.answer("hello").await;
        let request = rig.last_request();
        assert_eq!(&request.model, model);
        assert_eq!(request.history().contains("Rhyme."), !fast_mode);
        assert_eq!(rig.catalog().await.default.as_ref(), Some(model));
    }
}

async fn the_users_tier_is_never_used(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    rig.write_home("config.toml", "service_tier = 'fast'");
    for fast_mode in [true, false] {
        rig.launch.fast_mode = fast_mode;
        rig.answer("hello").await;
        assert_eq!(rig.last_request().tier, None);
    }
}
