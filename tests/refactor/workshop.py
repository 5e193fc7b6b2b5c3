"""A small project with one of each thing that a refactoring must follow."""

FILES = {
    "dbt_project.yml": """\
        name: workshop
        profile: workshop
        vars:
          floor: 5
          unused: 1
        models:
          workshop:
            log:
              +materialized: incremental
              +unique_key: sale_id
        seeds:
          workshop:
            regions:
              +column_types: {code: text}
        """,
    "selectors.yml": "selectors:\n  - name: nightly\n    definition: stg_sales+\n",
    "seeds/regions.csv": "code,region\nn,North\ns,South\n",
    "macros/money.sql": """\
        {% macro euros(cents) %}{{ return(adapter.dispatch('euros')(cents)) }}{% endmacro %}

        {% macro default__euros(cents) %}({{ cents }} / 100){% endmacro %}

        {% macro is_large() %}amount > {{ var('floor') }}{% endmacro %}

        {% macro star(relation, left_out) %}
          {%- for one in adapter.get_columns_in_relation(relation) if one.name != left_out %}
            {{ one.name }},
          {%- endfor %}
        {% endmacro %}

        {% macro spare() %}1{% endmacro %}

        {% test above(model, column_name, bound) %}
          select * from {{ model }} where {{ column_name }} <= {{ bound }}
        {% endtest %}
        """,
    "models/sources.yml": """\
        sources:
          - name: raw
            tables:
              - name: sales
              - name: visits
        """,
    "models/stg_sales.sql": """\
        with renamed as (
            select
                id as sale_id,
                code,
                -- amount is in euros
                {{ euros('amount') }} as amount,
                note
            from {{ source('raw', 'sales') }}
        )
        select * from renamed
        """,
    "models/stg_sales.yml": """\
        models:
          - name: stg_sales
            description: "{{ doc('about_sales') }}"
            columns:
              - name: sale_id
                data_tests: [unique]
              - name: amount
                data_tests:
                  - above:
                      arguments: {bound: 0}
                      config: {where: "amount is not null and code != 'amount'"}
              - name: note
                data_tests: [not_null]
        """,
    "models/sales.sql": """\
        select stg_sales.*, regions.region
        from {{ ref("stg_sales") }}
        left join {{ ref('regions') }} on regions.code = stg_sales.code
        """,
    "models/large.sql": "select sale_id, code from {{ ref('sales') }} where {{ is_large() }}\n",
    "models/totals.sql": "select region, sum(amount) as total from {{ ref('sales') }} group by 1\n",
    "models/unrelated.sql": "select 1 as amount, 'stg_sales' as label\n",
    "models/starred.sql": "select {{ star(ref('stg_sales'), 'amount') }} 1 as one from {{ ref('stg_sales') }}\n",
    "models/log.sql": """\
        select sale_id, amount from {{ ref('stg_sales') }}
        {% if is_incremental() %} where sale_id > (select max(sale_id) from {{ this }}) {% endif %}
        """,
    "models/docs.md": "{% docs about_sales %}stg_sales has one row for each sale.{% enddocs %}\n\n"
    "{% docs about_totals %}By region.{% enddocs %}\n",
    "models/marts.yml": """\
        models:
          - name: totals  # one row for each region
            description: "{{ doc('about_totals') }}"
            columns:
              - {name: region, data_tests: [unique]}
          - name: large
            columns:
              - name: sale_id
                data_tests:
                  - relationships:
                      arguments: {to: ref('stg_sales'), field: sale_id}
          - name: unrelated
            columns:
              - name: amount

        unit_tests:
          - name: adds_up
            model: totals
            given:
              - input: ref('sales')
                format: csv
                rows: |
                  region,amount
                  North,2
            expect:
              rows: [{region: North, total: 2}]
          - name: keeps_large
            model: large
            overrides: {vars: {floor: 1}}
            given:
              - {input: ref('sales'), format: csv, fixture: some_sales}
            expect:
              rows: [{sale_id: 1}]

        exposures:
          - {name: board, type: dashboard, owner: {name: Finance}, depends_on: ["ref('sales')"]}
        """,
    "tests/fixtures/some_sales.csv": "sale_id,amount\n1,2\n",
    "tests/totals_are_positive.sql": "select * from {{ ref('totals') }} where total < 0\n",
    "snapshots/history.sql": """\
        {% snapshot history %}
        {{ config(unique_key='code', strategy='check', check_cols='all') }}
        select code, region as label from {{ ref('regions') }}
        {% endsnapshot %}
        """,
}


def built_workshop(project):
    for path, text in FILES.items():
        project.write(path, text)
    project.sql(
        "create schema raw; create table raw.visits (id int);"
        "create table raw.sales as select * from"
        " (values (1, 'n', 900, 'a'), (2, 's', 200, 'b')) v (id, code, amount, note)"
    )
    project.dbt("build")
    return project


def text(project, path):
    return (project.root / path).read_bytes().decode()


def sites(report):
    return {
        (file["path"], one["line"], one["form"])
        for target in report.data["targets"]
        for file in target["files"]
        for one in file["occurrences"]
    }
