"""StrictDoc's settings. `cargo xtask cert` runs it on this folder."""

from pathlib import Path

from strictdoc.core.project_config import ProjectConfig


def create_config() -> ProjectConfig:
    return ProjectConfig(
        project_title="Rangekeeper",
        project_features=[
            "TABLE_SCREEN",
            "DEEP_TRACEABILITY_SCREEN",
            "TRACEABILITY_MATRIX_SCREEN",
            "REQUIREMENT_TO_SOURCE_TRACEABILITY",
        ],
        include_doc_paths=["/requirements/**"],
        source_root_path=str(Path(__file__).resolve().parent.parent),
        include_source_paths=["/core/**.rs", "/ffi/src/**.rs", "/ffi/strict/**.rs", "/tests/**.rs", "/decoder/tests/**.rs"],
        exclude_source_paths=["/target/**"],
    )
