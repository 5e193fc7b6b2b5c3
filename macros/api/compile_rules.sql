{# What a user's Jinja may ask of the warehouse while dex renders it. Both doors follow this.
   lookups        adapter methods that read the catalog, or nothing
   queries        adapter methods that send SQL which they are given, to be judged as that SQL
   writes         adapter methods that change something, by SQL or through a client library
   side_effects   a pattern for the functions that act from inside a SELECT
   begin          opens a transaction in which the engine refuses writes; none where it has no such thing
   A method that is not listed is never called. #}
{% macro compile_rules() %}
  {% set dialect = dex.dialect() %}
  {{ return({
    'lookups': [
      'already_exists', 'build_catalog_relation', 'check_schema_exists', 'compare_dbr_version', 'convert_type',
      'describe_relation', 'escape_sql_string', 'external_read_location', 'external_root', 'get_binding_char',
      'get_bq_table', 'get_catalog_integration', 'get_clickhouse_cluster_name', 'get_columns_in_relation',
      'get_columns_in_table', 'get_dataset_location', 'get_missing_columns', 'get_partitions_metadata',
      'get_pseudocolumns_for_relation', 'get_relation', 'get_seed_file_path', 'is_before_version', 'is_ducklake',
      'is_motherduck', 'list_relations_without_caching', 'list_schemas', 'location_exists', 'nest_column_data_types',
      'parse_index', 'parse_partition_by', 'quote', 'quote_as_configured', 'quote_seed_column',
      'render_raw_columns_constraints', 'render_raw_model_constraints', 'standardize_grants_dict', 'verify_database',
      'warn_once',
    ] + dialect.lookup_methods,
    'queries': ['add_query', 'get_column_schema_from_query', 'get_columns_in_select_sql'],
    'writes': [
      'alter_table_add_columns', 'alter_table_add_remove_columns', 'cache_added', 'cache_dropped', 'cache_renamed',
      'copy_table', 'create_schema', 'drop_relation', 'drop_schema', 'expand_target_column_types', 'grant_access_to',
      'load_dataframe', 'rename_relation', 'store_relation', 'truncate_relation', 'update_columns',
      'update_table_description', 'upload_file',
    ] + dialect.write_methods,
    'side_effects': [
      'nextval', 'setval', 'set_config', 'dblink\\w*', 'lo_(?!get)\\w+', 'lowrite',
      'pg_(terminate|cancel|reload|rotate|switch|create|drop|promote|notify|advisory|stat_reset|file_|logical_)\\w*',
      '(force_)?checkpoint', '(postgres|mysql|sqlite|odbc)_execute', 'ducklake_(cleanup|expire|merge|delete|flush)\\w*',
      'enable_logging', 'write_log', 'system\\$(?!typeof|get_|clustering_|stream_has_data|last_change)\\w+',
      'getnextval', 'change_(user|session|query)_priority', 'http_request', '(try_)?reflect', 'java_method',
      'external_query', 'generateserialid',
    ] | join('|'),
    'begin': dialect.begin_read_only,
  }) }}
{% endmacro %}
