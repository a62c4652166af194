"""`Pipeline`'s methods for HDInsight jobs, whose files are in `storage=` or the cluster's store."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

from .. import keywords, types
from ..expressions import Value
from ..resources.linked_services import Service
from .ordering import Ordering
from .steps import Step


class HDInsightActivities(Ordering):
    def hive(
        self,
        name: str,
        cluster: Service,
        script: Value[str],
        *,
        storage: Service | None = None,
        **options: Unpack[keywords.HDInsightHiveActivity],
    ) -> Step:
        return self._add(
            types.HDInsightHiveActivity,
            name,
            options,
            linked_service_name=cluster,
            script_path=script,
            script_linked_service=storage,
        )

    def pig(
        self,
        name: str,
        cluster: Service,
        script: Value[str],
        *,
        storage: Service | None = None,
        **options: Unpack[keywords.HDInsightPigActivity],
    ) -> Step:
        return self._add(
            types.HDInsightPigActivity,
            name,
            options,
            linked_service_name=cluster,
            script_path=script,
            script_linked_service=storage,
        )

    def spark(
        self,
        name: str,
        cluster: Service,
        root: Value[str],
        entry_file: Value[str],
        *,
        storage: Service | None = None,
        **options: Unpack[keywords.HDInsightSparkActivity],
    ) -> Step:
        """`root` is a container and folder, and `entry_file` a .py or .jar within it."""
        return self._add(
            types.HDInsightSparkActivity,
            name,
            options,
            linked_service_name=cluster,
            root_path=root,
            entry_file_path=entry_file,
            spark_job_linked_service=storage,
        )

    def map_reduce(
        self,
        name: str,
        cluster: Service,
        jar: Value[str],
        main_class: Value[str],
        *,
        storage: Service | None = None,
        **options: Unpack[keywords.HDInsightMapReduceActivity],
    ) -> Step:
        return self._add(
            types.HDInsightMapReduceActivity,
            name,
            options,
            linked_service_name=cluster,
            jar_file_path=jar,
            class_name=main_class,
            jar_linked_service=storage,
        )

    def hadoop_streaming(
        self,
        name: str,
        cluster: Service,
        *,
        mapper: Value[str],
        reducer: Value[str],
        input: Value[str],
        output: Value[str],
        files: Sequence[Value[str]],
        storage: Service | None = None,
        **options: Unpack[keywords.HDInsightStreamingActivity],
    ) -> Step:
        """`files` are the paths of the mapper's and the reducer's programs."""
        return self._add(
            types.HDInsightStreamingActivity,
            name,
            options,
            linked_service_name=cluster,
            mapper=mapper,
            reducer=reducer,
            input=input,
            output=output,
            file_paths=files,
            file_linked_service=storage,
        )
