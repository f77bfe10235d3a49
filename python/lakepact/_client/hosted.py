"""The methods of Bauplan's client that need its service."""

from typing import NoReturn

from lakepact.exceptions import UnsupportedError


def _refuse(method: str, instead: str) -> NoReturn:
    raise UnsupportedError(f"{method} needs Bauplan's hosted service; {instead}")


class Hosted:
    def plan_table_creation(self, *arguments: object, **options: object) -> NoReturn:
        _refuse("plan_table_creation", "use create_table")

    def apply_table_creation_plan(self, *arguments: object, **options: object) -> NoReturn:
        _refuse("apply_table_creation_plan", "use create_table")

    def create_external_table_from_parquet(self, *arguments: object, **options: object) -> NoReturn:
        _refuse("create_external_table_from_parquet", "copy the rows in with import_data or write")

    def create_external_table_from_metadata(self, *arguments: object, **options: object) -> NoReturn:
        _refuse("create_external_table_from_metadata", "copy the rows in with import_data or write")

    def cancel_job(self, *arguments: object, **options: object) -> NoReturn:
        _refuse("cancel_job", "interrupt the process that started the run, or give it a client_timeout")

    def get_job_context(self, *arguments: object, **options: object) -> NoReturn:
        _refuse("get_job_context", "use get_job and get_job_logs")

    def get_job_contexts(self, *arguments: object, **options: object) -> NoReturn:
        _refuse("get_job_contexts", "use get_job and get_job_logs")
