"""Google Sheets in a rehearsal."""

from midcall.connectors.sheets.connector import Sheet
from midcall.connectors.sheets.stand_in import GoogleSheets
from midcall.engine.deployment import Deployment
from midcall.features.tables.rehearsal import sample
from midcall.rehearsal.stand_ins import Furnish, Sandbox


def stand_in(sandbox: Sandbox) -> Furnish | None:
    if not (sandbox.everything and any("sheet" in t for t in sandbox.named("tables").values())):
        return None
    google = sandbox.start("sheets", GoogleSheets(clock=sandbox.clock.time))
    key_file = google.save_key(sandbox.scratch / "sheets.json")
    sandbox.set("sheets", url=google.url, key_file=str(key_file))

    def share_sheets(deployment: Deployment) -> None:
        # One without `tab` is the first tab of its spreadsheet.
        for sheet in sorted(deployment.wiring.find_all(Sheet), key=lambda s: s.settings.tab or ""):
            google.share(sheet.id, sample(sheet, deployment.settings), sheet.settings.tab)

    return share_sheets
