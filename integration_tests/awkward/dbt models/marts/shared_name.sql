select id from {{ ref('vendored', 'shared_name') }}
