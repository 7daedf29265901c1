use std::{path::Path, sync::Arc};

use super::*;

const THEIRS: &str = "// Rewritten.\n(name: \"Mara\", role: \"ferrywoman\")";

#[test]
fn saving_changes_only_the_edited_value() {
    let mut studio = Studio::with_mara();
    studio.fill("Role", "smuggler");
    studio.click("Save");

    assert_eq!(
        studio.read(MARA),
        MARAS_FILE.replace("innkeeper", "smuggler")
    );
    assert!(!studio.shows("Unsaved"));
}

#[test]
fn a_change_on_disk_is_taken_up_by_a_draft_with_no_edits() {
    let mut studio = Studio::with_mara();
    studio.write(MARA, THEIRS);
    studio.settle();
    assert_eq!(studio.text_of("Role"), "ferrywoman");
    assert!(!studio.shows("Keep mine"));
}

fn in_conflict() -> Studio {
    let mut studio = Studio::with_mara();
    studio.fill("Role", "smuggler");
    studio.write(MARA, THEIRS);
    studio.click("Save");
    assert!(studio.shows("It was not saved."));
    assert_eq!(studio.read(MARA), THEIRS);
    assert_eq!(studio.text_of("Role"), "smuggler");
    studio
}

#[test]
fn keeping_mine_settles_a_conflict_and_keeps_their_comments() {
    let mut studio = in_conflict();
    studio.click("Keep mine");
    assert_eq!(studio.read(MARA), THEIRS.replace("ferrywoman", "smuggler"));
    assert!(!studio.shows("Keep mine"));
}

#[test]
fn taking_theirs_settles_a_conflict_and_can_be_undone() {
    let mut studio = in_conflict();
    studio.click("Take theirs");
    assert_eq!(studio.text_of("Role"), "ferrywoman");
    studio.click("Undo");
    assert_eq!(studio.text_of("Role"), "smuggler");
    assert_eq!(studio.read(MARA), THEIRS);
}

#[test]
fn a_new_comment_on_disk_is_no_conflict() {
    let mut studio = Studio::with_mara();
    studio.fill("Role", "smuggler");
    let commented = format!("// Approved.\n{MARAS_FILE}");
    studio.write(MARA, &commented);
    studio.click("Save");
    assert_eq!(
        studio.read(MARA),
        commented.replace("innkeeper", "smuggler")
    );
}

#[test]
fn a_file_that_breaks_leaves_the_last_good_version() {
    let mut studio = Studio::with_mara();
    studio.write(MARA, "(name: ");
    studio.settle();
    assert!(studio.shows("last good version"));
    assert_eq!(studio.text_of("Name"), "Mara");
}

#[test]
fn edits_outlive_the_deletion_of_their_file() {
    let mut studio = Studio::with_mara();
    studio.fill("Role", "smuggler");
    fs::remove_file(studio.path(MARA)).unwrap();
    studio.settle();
    studio.click("Keep mine");
    assert_eq!(
        studio.read(MARA),
        MARAS_FILE.replace("innkeeper", "smuggler")
    );
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

fn drop_file(studio: &mut Studio, name: &str, content: &str) {
    let elsewhere = TempDir::new().unwrap();
    let path = elsewhere.path().join(name);
    fs::write(&path, content).unwrap();
    studio
        .ui
        .input_mut()
        .dropped_files
        .push(Arc::new(Dropped(path)));
    studio.settle();
}

#[test]
fn a_dropped_picture_is_copied_beside_the_persona() {
    let mut studio = Studio::with_mara();
    drop_file(&mut studio, "My Face.JPG", "pixels");
    studio.click("Save");
    assert_eq!(studio.read("personas/my-face.jpg"), "pixels");
    assert!(studio.read(MARA).contains(r#""my-face.jpg""#));
}

#[test]
fn a_dropped_card_is_imported_and_listed() {
    let mut studio = Studio::with(&[]);
    let card = r#"{"name": "Wren", "description": "{{char}} maps caves.", "first_mes": "Hi."}"#;
    drop_file(&mut studio, "card.json", card);
    studio.click("Wren");
    assert_eq!(studio.text_of("Background"), "Wren maps caves.");
}

#[test]
fn quitting_keeps_unsaved_edits_beside_the_file() {
    let mut studio = Studio::with_mara();
    studio.fill("Role", "smuggler");
    studio.click("Duplicate");
    studio.world().write_message(AppExit::Success);
    studio.ui.state_mut().update();

    assert_eq!(studio.read(MARA), MARAS_FILE);
    let kept = studio.read("personas/mara.persona-unsaved.ron");
    assert!(kept.contains("smuggler"), "{kept}");
    // The duplicate was never edited.
    assert_eq!(fs::read_dir(studio.path("personas")).unwrap().count(), 2);
}
